"""Builds the iOS SDK from NativeScript's types, taking exact selectors from macOS where it has the same method."""

from getters import Getters
from model import Interface, Method, Sdk
from spelling import flattened, from_script, setter
from typescript import Declaration, Member

# The types rename what would clash with one of JavaScript's own names.
RUNTIME_NAMES = {"_UIEvent": "UIEvent"}


class Builder:
    def __init__(self, name: str, macos: Sdk, getters: Getters) -> None:
        self.sdk = Sdk(name)
        self.macos = macos
        self.getters = getters

    def build(self, declarations: list[Declaration]) -> Sdk:
        # A struct is an "interface" too, but only a protocol has a "var" with a body.
        protocol_names = {each.name for each in declarations if each.kind == "var"}
        for declaration in declarations:
            if declaration.kind != "class" and declaration.name in protocol_names:
                self.add_protocol(declaration)
        for declaration in declarations:
            if declaration.kind == "class":
                self.add_class(declaration)
        for cls in self.sdk.classes.values():
            self.remove_repeats(cls)
        for protocol in self.sdk.protocols.values():
            make_exact(protocol, self.macos.protocols.get(protocol.name))
        for cls in self.sdk.classes.values():
            make_exact(cls, self.macos.classes.get(cls.name))
        return self.sdk

    def add_protocol(self, declaration: Declaration) -> None:
        protocol = self.sdk.protocols.setdefault(declaration.name, Interface(declaration.name))
        protocol.since = max(protocol.since, declaration.since)
        protocol.protocols += declaration.extends
        for member in declaration.members:
            self.add_member(protocol, member, member.is_optional)

    def add_class(self, declaration: Declaration) -> None:
        name = RUNTIME_NAMES.get(declaration.name, declaration.name)
        cls = Interface(name, declaration.module, since=declaration.since, protocols=declaration.implements)
        if declaration.extends:
            cls.superclass = RUNTIME_NAMES.get(declaration.extends[0], declaration.extends[0])
        self.sdk.classes[name] = cls
        for member in declaration.members:
            if not member.inherited_from:
                self.add_member(cls, member)
            elif member.inherited_from in self.sdk.protocols and member.side == "+" and member.arguments is None:
                # A protocol's class properties appear only in its adopters, which do not say if they are required.
                self.add_member(self.sdk.protocols[member.inherited_from], member, is_optional=True)

    def add_member(self, owner: Interface, member: Member, is_optional: bool = False) -> None:
        if member.arguments is not None:
            selectors = [from_script(member.name, member.arguments)]
        else:
            getter, *less_likely = self.getters.candidates(owner.name, member.name, member.is_boolean)
            self.sdk.unowned.update(less_likely)
            selectors = [getter] if member.is_readonly else [getter, setter(member.name)]
        for selector in selectors:
            method = Method(member.side, selector)
            owner.methods[method] = member.since
            if is_optional:
                owner.optional.add(method)

    def remove_repeats(self, cls: Interface) -> None:
        """The types repeat the instance methods of a class's protocols with no mark, even the optional ones."""
        twin = self.macos.classes.get(cls.name)
        own_on_macos = {Method(side, flattened(selector)) for side, selector in twin.methods} if twin else set()
        for protocol in self.sdk.adopted(cls):
            for method in protocol.methods.keys() - own_on_macos:
                if method.side == "-":
                    cls.methods.pop(method, None)


def make_exact(owner: Interface, twin: Interface | None) -> None:
    """Puts the colons where the same class or protocol has them on macOS."""
    if twin is None:
        return
    exact = {Method(method.side, flattened(method.selector)): method for method in twin.methods}
    owner.methods = {exact.get(method, method): since for method, since in owner.methods.items()}
    owner.optional = {exact.get(method, method) for method in owner.optional}


def restore_overrides(sdk: Sdk, macos: Sdk) -> None:
    """The types omit a method that a class declares again, such as NSArray's -description. macOS's metadata has it."""
    for cls in sdk.classes.values():
        twin = macos.classes.get(cls.name)
        if twin is None or twin.framework != cls.framework:
            continue
        for superclass in sdk.superclasses(cls):
            for method in twin.methods.keys() & superclass.methods.keys():
                cls.methods.setdefault(method, superclass.methods[method])
