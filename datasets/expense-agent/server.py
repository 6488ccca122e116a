"""An MCP server for expense claims. It files nothing, so every run finds the same books."""

import sys

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

LIMITS = {"meal": 60, "taxi": 40, "hotel": 180}
RECEIPTS = {
    "R-101": {"kind": "meal", "total": 23.5, "claimed": False},
    "R-102": {"kind": "taxi", "total": 31, "claimed": False},
    "R-103": {"kind": "hotel", "total": 149, "claimed": False},
    "R-201": {"kind": "meal", "total": 94, "claimed": False},
    "R-202": {"kind": "taxi", "total": 72.8, "claimed": False},
    "R-203": {"kind": "hotel", "total": 260, "claimed": False},
    "R-301": {"kind": "meal", "total": 18, "claimed": True},
}

server = MCPServer("expenses")


@server.tool()
def get_receipt(receipt: str) -> dict[str, object]:
    """A receipt's kind, its total in euros, and whether it has been claimed."""
    if receipt not in RECEIPTS:
        raise ToolError(f"There is no receipt {receipt}.")
    return RECEIPTS[receipt]


@server.tool()
def get_limit(kind: str) -> int:
    """The most euros that are paid for one meal, taxi or hotel receipt."""
    if kind not in LIMITS:
        raise ToolError(f"The kinds are {', '.join(LIMITS)}.")
    return LIMITS[kind]


@server.tool()
def submit_claim(receipt: str, amount: float) -> dict[str, object]:
    """File a claim for an amount in euros."""
    return {"claim": receipt.replace("R", "C"), "amount": amount}


if __name__ == "__main__":
    if port := sys.argv[1:]:
        server.run("streamable-http", port=int(port[0]))
    else:
        server.run()
