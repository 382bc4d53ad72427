"""Tests of what goes into the tables, on made-up SDKs."""

import unittest

import adoption
import ios
import nativescript
import typescript
from getters import Getters
from model import Interface, Method, Sdk
from supplement import Supplement, parse_methods
from writer import Writer, class_id

TYPES = """
interface Rect {
    width: number;
}
interface Job {
    start(): void;
    pause?(): void;
}
declare var Job: {
    prototype: Job;
};
declare class NSObject {
    static alloc(): NSObject;
    hash(): number;
    fileDidMove(file: any): void;
}
declare class _UIEvent extends NSObject implements Job {
    static alloc(): _UIEvent; // inherited from NSObject
    static readonly kind: string; // inherited from Job
    hidden: boolean;
    moveToSpeed(place: any, speed: number): void;
    spinBy(axis: any, angle: number): void;
    start(): void;
    pause(): void;
}
declare class Press extends _UIEvent implements Job {
    start(): void;
    pause(): void;
}
"""

SUPPLEMENT = """
frameworks = { Kit = "RealKit" }
informal = { both = "file" }
required = { Job = "+kind" }
getters = { View = "on=isOn plain" }
methods = { both = { UIEvent = "-spin:by:@7 +format:" }, ios = {} }
private = { Core = { UIEvent = "__Event" } }
unowned = { Testing = "fulfill" }
"""


def sdk_of(name: str, *classes: Interface) -> Sdk:
    return Sdk(name, {cls.name: cls for cls in classes})


def build_ios(*macos_classes: Interface) -> Sdk:
    macos = sdk_of("macOS 1", *macos_classes)
    return ios.Builder("iOS 1", macos, Getters(macos, {})).build(list(typescript.parse(TYPES, "Kit")))


def methods(sdk: Sdk, name: str) -> set[str]:
    return {side + selector for side, selector in sdk.classes[name].methods}


class IOSTest(unittest.TestCase):
    def test_class_has_its_own_methods_and_the_required_ones(self) -> None:
        sdk = build_ios()
        adoption.add_required_methods(sdk)
        self.assertEqual(methods(sdk, "UIEvent"), {"-isHidden", "-setHidden:", "-moveToSpeed/2", "-spinBy/2", "-start"})
        self.assertEqual(sdk.unowned, {"hidden"})

    def test_subclass_does_not_repeat_them(self) -> None:
        sdk = build_ios()
        adoption.add_required_methods(sdk)
        self.assertEqual((sdk.classes["Press"].superclass, methods(sdk, "Press")), ("UIEvent", set()))

    def test_struct_is_no_protocol(self) -> None:
        self.assertEqual(list(build_ios().protocols), ["Job"])

    def test_macos_shows_colons_and_redeclarations(self) -> None:
        twin = Interface("UIEvent", "Kit", methods=parse_methods("-moveTo:speed: -hash -pause -macOnly"))
        sdk = build_ios(twin)
        ios.restore_overrides(sdk, sdk_of("macOS 1", twin))
        self.assertEqual(
            methods(sdk, "UIEvent"), {"-isHidden", "-setHidden:", "-moveTo:speed:", "-spinBy/2", "-hash", "-pause"}
        )

    def test_nativescript_categories_go(self) -> None:
        sdk = build_ios()
        nativescript.remove(sdk, [("UIEvent", Method("-", "spin:by:"))])
        self.assertNotIn("-spinBy/2", methods(sdk, "UIEvent"))


class GettersTest(unittest.TestCase):
    def test_evidence_beats_convention(self) -> None:
        macos = sdk_of("macOS 1", Interface("Layer", getters={"opaque": "opaque"}))
        getters = Getters(macos, {"View.alpha": "hasAlpha"})
        self.assertEqual(getters.candidates("View", "alpha", True), ["hasAlpha"])
        self.assertEqual(getters.candidates("Layer", "opaque", True), ["opaque"])
        self.assertEqual(getters.candidates("View", "opaque", True), ["opaque", "isOpaque"])

    def test_convention(self) -> None:
        getters = Getters(Sdk("macOS 1"), {})
        for name in ("clipsToBounds", "canUndo", "isKey", "viewRespectsMargins", "automaticallyAdjustsInsets"):
            self.assertEqual(getters.candidates("View", name, True)[0], name)
        for name, getter in {"continuous": "isContinuous", "cancelled": "isCancelled", "on": "isOn"}.items():
            self.assertEqual(getters.candidates("View", name, True)[0], getter)
        self.assertEqual(getters.candidates("View", "title", False), ["title"])


class SupplementTest(unittest.TestCase):
    def test_getters(self) -> None:
        self.assertEqual(Supplement.parse(SUPPLEMENT).getters(), {"View.on": "isOn", "View.plain": "plain"})

    def test_apply(self) -> None:
        sdk = build_ios()
        Supplement.parse(SUPPLEMENT).apply(sdk, "ios")
        adoption.add_required_methods(sdk)
        self.assertEqual(methods(sdk, "NSObject"), {"+alloc", "-hash"})
        self.assertEqual(sdk.unowned, {"hidden", "fileDidMove:", "fulfill"})
        self.assertLessEqual({"+kind", "+format:", "-spin:by:"}, methods(sdk, "UIEvent"))
        self.assertNotIn("-spinBy/2", methods(sdk, "UIEvent"))
        self.assertEqual(sdk.classes["UIEvent"].framework, "RealKit")
        self.assertEqual(sdk.classes["__Event"], Interface("__Event", "Core", "UIEvent", is_private=True))

    def test_method_needs_a_side(self) -> None:
        with self.assertRaisesRegex(ValueError, "copy has no side"):
            parse_methods("copy")


class WriterTest(unittest.TestCase):
    def setUp(self) -> None:
        ios_sdk = sdk_of(
            "iOS 1",
            Interface("Root", "Base", since=(2,), methods=parse_methods("-run@2 +run@3.1")),
            Interface("Web", "Kit", "Root", is_private=True),
        )
        ios_sdk.unowned = {"goTo/2", "go:to:", "idle"}
        macos_sdk = sdk_of(
            "macOS 1",
            Interface("Root", "Base", methods=parse_methods("-run")),
            Interface("Web", "Other", "Root", methods=parse_methods("-run")),
        )
        self.writer = Writer(ios_sdk, macos_sdk)

    def test_classes(self) -> None:
        self.assertEqual(
            self.writer.classes().splitlines(),
            ["#i iOS 1", "#m macOS 1", "Root b 0 - Base 2", "Web i 1 Root Kit private", "Web m 1 Root Other"],
        )

    def test_selectors(self) -> None:
        self.assertEqual(self.writer.selectors(), "goTo/2\nidle\nrun i+0@3.1 b-0 m-1\n")

    def test_ids_are_distinct(self) -> None:
        self.assertEqual(len({class_id(number) for number in range(10_000)}), 10_000)
