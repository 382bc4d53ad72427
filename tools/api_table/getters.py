"""Works out the getter of an iOS property. The types give only its name, so `hidden` hides `isHidden`."""

import re
from collections import defaultdict

from model import Sdk
from spelling import capitalized

# Cocoa's convention: a getter with a verb in it (`canUndo`, `clipsToBounds`) needs no "is", and the others get one.
AUXILIARY_VERB = re.compile(
    r"(^(is|are|was|has|can|should|will|did|does|must)|(Is|Are|Was|Has|Can|Should|Will|Did|Does|Must))(?![a-z])"
)
LEADING_VERB = re.compile(
    r"(always|automatically|auto)?([A-Z]?[a-z]+[^isuA-Z]s"
    r"|allow|disable|enable|exclude|force|generate|hide|ignore|include|prefer|require|show|skip|suppress|use)(?![a-z])"
)
INNER_VERB = re.compile(r"(Allows|Captures|Follows?|Ignores|Includes|Matches|Requires|Respects|Responds|Supports)[A-Z]")


def conventional_getter(name: str) -> str:
    if AUXILIARY_VERB.search(name) or LEADING_VERB.match(name) or INNER_VERB.search(name):
        return name
    return f"is{capitalized(name)}"


class Getters:
    def __init__(self, macos: Sdk, listed: dict[str, str]) -> None:
        """`listed` maps "UIView.hidden" to "isHidden"."""
        self.known = dict(listed)
        self.by_property: dict[str, set[str]] = defaultdict(set)
        for owner in macos.interfaces():
            for name, getter in owner.getters.items():
                self.known[f"{owner.name}.{name}"] = getter
                self.by_property[name].add(getter)

    def candidates(self, owner: str, name: str, is_boolean: bool) -> list[str]:
        """What the getter may be, likeliest first."""
        if known := self.known.get(f"{owner}.{name}"):
            return [known]
        if not is_boolean or AUXILIARY_VERB.match(name):
            return [name]
        with_is = f"is{capitalized(name)}"
        on_macos = self.by_property[name] & {name, with_is}
        likeliest = on_macos.pop() if len(on_macos) == 1 else conventional_getter(name)
        return [name, with_is] if likeliest == name else [with_is, name]
