"""Tests of the code that reads the packages, on made-up inputs."""

import hashlib
import struct
import unittest

import macos
import metadata
import nativescript
import packages
import typescript
from model import Method
from spelling import flattened


class SpellingTest(unittest.TestCase):
    def test_flattens_only_where_the_colons_are_in_doubt(self) -> None:
        selectors = ["run", "run:", "run:withSpeed:", "points:::"]
        self.assertEqual([flattened(each) for each in selectors], ["run", "run:", "runWithSpeed/2", "points/3"])


class TypeScriptTest(unittest.TestCase):
    TEXT = """
/**
 * @since 9.0
 */
declare class Box<T, U> extends Base<T> implements Copying, Coding {
    /**
     * @since 13.4
     */
    static readonly shared: Box<any, any>;
    handler: (p1: string, p2: number) => void;
    [index: number]: T;
    [Symbol.iterator](): Iterator<any>;
    readonly  // inherited from Copying
    constructor(o: { size: number; });
    eachError(block: (p1: Map<T, U>, p2: number) => void, error?: Reference<NSError>): (p1: T) => void;
    static alloc<T, U>(): Box<T, U>; // inherited from NSObject
}
"""

    def test_heading(self) -> None:
        (box,) = typescript.parse(self.TEXT, "Kit")
        self.assertEqual((box.name, box.since), ("Box", (9,)))
        self.assertEqual((box.extends, box.implements), (["Base"], ["Copying", "Coding"]))

    def test_members(self) -> None:
        (box,) = typescript.parse(self.TEXT, "Kit")
        self.assertEqual(
            [(each.side, each.name, each.arguments, each.since, each.inherited_from) for each in box.members],
            [
                ("+", "shared", None, (13, 4), ""),
                ("-", "handler", None, (), ""),
                ("-", "eachError", 2, (), ""),
                ("+", "alloc", 0, (), "NSObject"),
            ],
        )


def made_up_metadata() -> bytes:
    """A protocol, a root class, and a subclass that adopts the protocol."""
    strings = b"Job\0start:with:\0pause\0Root\0Leaf\0on\0isOn\0setOn:\0make\0dim\0isDim\0"

    def name(text: str) -> int:
        return (b"\0" + strings).index(f"\0{text}\0".encode())

    def words(*values: int) -> bytes:
        return struct.pack(f"<{len(values)}I", *values)

    def member(flags: int, *values: int, last: bool = False) -> bytes:
        return bytes([flags if last else flags | metadata.MORE_MEMBERS]) + words(*values)

    method = 1 << 4
    protocols = words(name("Job")) + member(method, name("start:with:"), 0)
    protocols += member(method, name("pause"), 0, last=True)
    classes = words(name("Root"), metadata.NULL, metadata.NULL)
    classes += words(name("Leaf") | metadata.MORE, metadata.NULL, 0, metadata.MORE)
    classes += member(metadata.PROPERTY, name("on"), name("isOn"), 0, name("setOn:"), 0)
    classes += member(metadata.PROPERTY | metadata.READONLY, name("dim"), name("isDim"), 0)
    classes += member(method, name("isOn"), 0) + member(method, name("setOn:"), 0)
    classes += member(method | metadata.STATIC, name("make"), 0, last=True)

    start = metadata.HEADER.size + len(strings)
    end = start + len(protocols) + len(classes)
    header = metadata.HEADER.pack(metadata.MAGIC, start, start, start, start, start, start + len(protocols), end, end)
    return b"other sections" + header + strings + protocols + classes


class MacOSTest(unittest.TestCase):
    TYPES = """
declare interface Job {
  startWith(a: number, b: number): void;
  pause?(): void;
}
declare class Root {
}
declare class Leaf extends Root implements Job {
}
"""

    def setUp(self) -> None:
        self.sdk = macos.build("macOS 1", made_up_metadata(), list(typescript.parse(self.TYPES, "Kit")))

    def test_class(self) -> None:
        leaf = self.sdk.classes["Leaf"]
        self.assertEqual((leaf.superclass, leaf.framework, leaf.protocols), ("Root", "Kit", ["Job"]))
        self.assertEqual(set(leaf.methods), {("-", "isOn"), ("-", "setOn:"), ("+", "make")})
        self.assertEqual(leaf.getters, {"on": "isOn"})

    def test_optional_methods(self) -> None:
        self.assertEqual(self.sdk.protocols["Job"].optional, {("-", "pause")})


class NativeScriptTest(unittest.TestCase):
    def test_reads_categories_and_not_classes(self) -> None:
        header = "@interface Own : Root\n- (void)own;\n@end\n"
        header += "@interface View (Extra)\n-(void)tint:(Color *)c by:(int)n;\n+ (id) shared;\n@end\n"
        self.assertEqual(
            nativescript.declared_categories(header),
            [("View", Method("-", "tint:by:")), ("View", Method("+", "shared"))],
        )


class PackagesTest(unittest.TestCase):
    def test_rejects_other_contents(self) -> None:
        package = packages.Package("kit", "1.0", hashlib.sha256(b"pinned").hexdigest())
        packages.verify(package, b"pinned")
        with self.assertRaisesRegex(ValueError, "kit 1.0 has the SHA-256"):
            packages.verify(package, b"changed")
