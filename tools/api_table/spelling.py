"""Converts between selectors and NativeScript's names for them, which have no colons."""


def capitalized(word: str) -> str:
    return word[:1].upper() + word[1:]


def script_name(selector: str) -> str:
    """hitTest:withEvent: is hitTestWithEvent."""
    first, *rest = selector.split(":")
    return first + "".join(capitalized(piece) for piece in rest)


def from_script(name: str, arguments: int) -> str:
    """The selector, if there is only one place for its colon, and otherwise its flattened form."""
    return name + ":" * arguments if arguments < 2 else f"{name}/{arguments}"


def flattened(selector: str) -> str:
    """hitTest:withEvent: is hitTestWithEvent/2. `flatten` in src/system/api_table.cpp must agree."""
    return from_script(script_name(selector), selector.count(":"))


def setter(property_name: str) -> str:
    return f"set{capitalized(property_name)}:"
