"""Reads the classes and protocols in the __objc_metadata section of NativeScript's macOS runtime.

The section has a header, then a table for each kind of declaration. Records have no fixed size, and refer to
strings and to each other by 32-bit offsets into the table concerned. All numbers are little-endian.
"""

import struct
from collections.abc import Iterator

from model import Interface, Method, Side

MAGIC = b"NSMD\x01\x00"
HEADER = struct.Struct("<6s8I")
MORE = 1 << 31  # Set in an offset when a list follows it, or goes on after it.
NULL = MORE - 1

# A member's flags.
PROPERTY = 1 << 0
READONLY = 1 << 1
STATIC = 1 << 3
MORE_MEMBERS = 1 << 7


class Reader:
    def __init__(self, binary: bytes) -> None:
        self.data = binary[binary.index(MAGIC) :]
        self.protocols_start, self.classes_start, self.classes_end = HEADER.unpack_from(self.data)[5:8]
        self.position = 0

    def protocols(self) -> Iterator[Interface]:
        self.position = self.protocols_start
        while self.position < self.classes_start:
            name, has_protocols = self.offset()
            protocol = Interface(self.string(name))
            protocol.protocols = self.protocol_names(has_protocols)
            self.read_members(protocol)
            yield protocol

    def classes(self) -> Iterator[Interface]:
        self.position = self.classes_start
        while self.position < self.classes_end:
            name, has_protocols = self.offset()
            cls = Interface(self.string(name))
            if self.offset()[0] != NULL:
                raise ValueError(f"{cls.name} has another name at run time, which the table cannot express")
            cls.protocols = self.protocol_names(has_protocols)
            superclass, has_members = self.offset()
            if superclass != NULL:
                cls.superclass = self.name_at(self.classes_start + superclass)
            if has_members:
                self.read_members(cls)
            yield cls

    def protocol_names(self, more: bool) -> list[str]:
        names = []
        while more:
            protocol, more = self.offset()
            names.append(self.name_at(self.protocols_start + protocol))
        return names

    def read_members(self, owner: Interface) -> None:
        properties: list[tuple[Side, str, str]] = []
        flags = MORE_MEMBERS
        while flags & MORE_MEMBERS:
            flags = self.data[self.position]
            self.position += 1
            side: Side = "+" if flags & STATIC else "-"
            if flags & PROPERTY:
                name = self.string(self.offset()[0])
                properties.append((side, name, self.selector()))
                if not flags & READONLY:
                    self.selector()
            elif flags:
                owner.methods[Method(side, self.selector())] = ()

        # A property's setter and custom getter are listed as methods too. If the custom getter is not, this is no
        # property, but a method that NativeScript gave a relative's accessors to please TypeScript.
        for side, name, getter in properties:
            if getter == name or Method(side, getter) in owner.methods:
                owner.getters[name] = getter
                owner.methods[Method(side, getter)] = ()

    def selector(self) -> str:
        selector, _ = self.offset()
        self.offset()  # Its signature.
        return self.string(selector)

    def offset(self) -> tuple[int, bool]:
        (value,) = struct.unpack_from("<I", self.data, self.position)
        self.position += 4
        return value & ~MORE, bool(value & MORE)

    def name_at(self, record: int) -> str:
        (name,) = struct.unpack_from("<I", self.data, record)
        return self.string(name & ~MORE)

    def string(self, offset: int) -> str:
        start = HEADER.size + offset
        return self.data[start : self.data.index(0, start)].decode()
