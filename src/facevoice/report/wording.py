"""Words that follow the numbers."""


def count(number: int, one: str, several: str = "") -> str:
    """Such as "1 clip" or "1,200 clips"."""
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def count_people(number: int) -> str:
    return count(number, "person", "people")
