"""Gives each class the methods that its protocols require."""

from model import Interface, Method, Release, Sdk
from spelling import flattened


def flattened_methods(classes: list[Interface]) -> dict[Method, Release]:
    """Flattened, because one method can be exact in a class and flattened in its subclass's protocol."""
    return {
        Method(side, flattened(selector)): since for cls in classes for (side, selector), since in cls.methods.items()
    }


def add_required_methods(sdk: Sdk) -> None:
    # Superclasses go first: nearly every protocol names NSObject's, and that must not give every class a -hash.
    for cls in sorted(sdk.classes.values(), key=lambda cls: len(sdk.superclasses(cls))):
        present = flattened_methods([cls, *sdk.superclasses(cls)]) if cls.protocols else {}
        for protocol in sdk.adopted(cls):
            for method in sorted(protocol.methods.keys() - protocol.optional):
                flat = Method(method.side, flattened(method.selector))
                if flat not in present:
                    present[flat] = cls.methods[method] = max(protocol.methods[method], protocol.since)
