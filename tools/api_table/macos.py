"""Builds the macOS SDK. The metadata has exact selectors; the types add frameworks and what is optional."""

from metadata import Reader
from model import Interface, Sdk
from spelling import script_name
from typescript import Declaration


def optional_methods_of(protocol: Interface, declaration: Declaration | None) -> set[str]:
    members = declaration.members if declaration else []
    required = {protocol.getters.get(member.name, member.name) for member in members if not member.is_optional}
    return {method.selector for method in protocol.methods if script_name(method.selector) not in required}


def build(name: str, binary: bytes, declarations: list[Declaration]) -> Sdk:
    reader = Reader(binary)
    sdk = Sdk(name, {cls.name: cls for cls in reader.classes()}, {each.name: each for each in reader.protocols()})

    modules = {each.name: each.module for each in declarations if each.kind == "class"}
    for cls in sdk.classes.values():
        cls.framework = modules[cls.name]

    interfaces = {each.name: each for each in declarations if each.kind == "interface"}
    for protocol in sdk.protocols.values():
        optional = optional_methods_of(protocol, interfaces.get(protocol.name))
        # The types do not say which class methods are optional, so none is taken to be required.
        protocol.optional = {method for method in protocol.methods if method.side == "+" or method.selector in optional}
    return sdk
