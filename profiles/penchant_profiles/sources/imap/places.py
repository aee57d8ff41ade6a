"""How an account's state is named in the store. A folder is a container, and so are these."""

BASELINE = "\nbaseline"
"""How far each folder went when the account was added. No folder has such a name."""
SPENDING = "\ndownloads"
"""How many bytes were fetched today."""

TROUBLE, ATTACHMENTS = "message", "attachments of message"
_BELOW = "/\t"


def about(folder: str, topic: str, item: str = "") -> str:
    """The container for one message's trouble or attachments; with no item, how all such begin."""
    return f"{folder}{_BELOW}{topic} {item}"


def folder_of(container: str) -> str:
    return container.partition(_BELOW)[0]


def readable(container: str) -> str:
    return container.replace(_BELOW, ", ").strip()
