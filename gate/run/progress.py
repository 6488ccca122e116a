"""How far a run has come. The total grows when the verdict asks for more samples."""


class Progress:
    """Shows nothing; the terminal has its own."""

    def expect(self, samples: int, activity: str) -> None:
        pass

    def advance(self) -> None:
        pass
