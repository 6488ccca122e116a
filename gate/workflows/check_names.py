"""The names of the check run, which the Action writes and the rulesets of `gate init` require."""

from gate.suite.config import DEFAULT_CONFIG


def gate_name(config_path: str) -> str:
    """Two gates in one repository must not answer for each other."""
    return "Prompt gate" if config_path == DEFAULT_CONFIG else f"Prompt gate: {config_path}"


def release_name(gate: str) -> str:
    return f"{gate} (release)"


def branch_name(gate: str, branch: str) -> str:
    """Anyone can make a branch with lax rules, so a pass into it must count nowhere else."""
    return f"{gate} (into {branch})"
