"""The one error that users are meant to see."""

from typing import Any


class InputError(Exception):
    """Input that cannot be used. The message names the cause and the remedy.

    One that a page may show has a `cause` and `details`, as JSON values, from which the page says it in its language.
    """

    def __init__(self, *message: object, cause: str | None = None, **details: Any) -> None:
        super().__init__(*message)
        self.cause, self.details = cause, details

    def explained(self) -> dict[str, Any]:
        """As the JSON that a page gets."""
        return {"error": str(self)} | ({"cause": self.cause, "details": self.details} if self.cause else {})
