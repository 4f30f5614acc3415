"""Mutable objects that Python and kernels share, with methods that either side can call.

Unlike numba's `jitclass`, a struct's methods are cached. A kernel that takes a struct is compiled once
for each class of struct, which is how one learner serves every task and every feature generator.
"""

import hashlib
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

import numba
from numba import types
from numba.core import cgutils
from numba.experimental import structref
from numba.extending import intrinsic, lower_getattr_generic, models, overload_method, register_model

from esl_lab.compiled.cache import UNCACHED, source_stamp
from esl_lab.compiled.kernels import IS_COMPILING, kernel, offer_to_kernels

# Which word of numba's memory header points to the data. Lean kernels need it, and without them the chunker
# takes a quarter longer to train. Each new struct checks it.
_DATA_WORD = 3


@structref.register
class _PlainStructType(types.StructRef):
    """It has numba's own ways to read and to set a field."""


class _StructType(_PlainStructType):
    """Each class of struct has a subclass of this, to which its methods are attached."""

    owner: ClassVar[type["Struct"]]

    def __init__(self, field_types: tuple[Any, ...]) -> None:
        owner = self.owner
        super().__init__(tuple(zip(owner.field_names, field_types, strict=True)))
        # The stamp makes a kernel that takes this struct compile again when the struct's code changes.
        identity = f"{owner.__module__}{source_stamp(owner.__module__)}{field_types}"
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self.name = f"{owner.__qualname__}@{digest}{UNCACHED if UNCACHED in identity else ''}"


def _address_of_fields(context: Any, builder: Any, struct: _StructType, value: Any) -> Any:
    """It is read from the header of the struct's memory, as lean kernels cannot ask numba's runtime."""
    memory = context.make_helper(builder, struct, value).meminfo
    header = builder.bitcast(memory, cgutils.voidptr_t.as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, header, _DATA_WORD))


@intrinsic
def _has_expected_header(typing_context: Any, struct: _StructType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        right = context.nrt.meminfo_data(builder, context.make_helper(builder, struct, arguments[0]).meminfo)
        return builder.icmp_unsigned("==", right, _address_of_fields(context, builder, struct, arguments[0]))

    return types.boolean(struct), generate


@lower_getattr_generic(_StructType)
def _get_field(context: Any, builder: Any, struct: _StructType, value: Any, name: str) -> Any:
    layout = context.get_value_type(struct.get_data_type())
    address = builder.bitcast(_address_of_fields(context, builder, struct, value), layout.as_pointer())
    fields = context.make_helper(builder, struct.get_data_type(), ref=address)
    field = getattr(fields, name)
    if context.enable_nrt:
        context.nrt.incref(builder, struct.field_dict[name], field)
    return field


@intrinsic
def _fill(typing_context: Any, struct: _StructType, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fields = zip(struct.field_dict.items(), cgutils.unpack_tuple(builder, arguments[1]), strict=True)
        for (name, field_type), value in fields:
            setter = context.get_setattr(name, types.none(struct, field_type))
            setter(builder, (arguments[0], value))

    return types.none(struct, values), generate


@intrinsic
def _read(typing_context: Any, struct: _StructType) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = [
            context.get_getattr(struct, name)(context, builder, struct, arguments[0], name)
            for name in struct.field_dict
        ]
        return context.make_tuple(builder, signature.return_type, values)

    return types.Tuple(tuple(struct.field_dict.values()))(struct), generate


@kernel
def _construct(struct_type: Any, values: tuple[Any, ...]) -> Any:
    struct = structref.new(struct_type)
    if not _has_expected_header(struct):
        raise RuntimeError("this version of numba lays out its memory anew; install an earlier one")
    _fill(struct, values)
    return struct


@kernel
def _field_values(struct: Any) -> Any:
    return _read(struct)


@dataclass_transform()
class Struct(structref.StructRefProxy):
    """Subclasses list their fields as a dataclass does, and mark compiled methods with `@kernel`.

    A struct is built in Python, and each field keeps the type of its first value. Python can read the
    fields; only kernels can set them.
    """

    __slots__ = ()
    field_names: ClassVar[tuple[str, ...]] = ()
    numba_class: ClassVar[type[_StructType]]

    def __init_subclass__(cls) -> None:
        cls.field_names += tuple(cls.__annotations__)
        # The name lets numba's cache find this class again.
        members = {"__module__": cls.__module__, "__qualname__": f"{cls.__qualname__}.numba_class"}
        cls.numba_class = type("numba_class", (_StructType,), members | {"owner": cls})
        register_model(cls.numba_class)(models.StructRefModel)
        structref.define_boxing(cls.numba_class, cls)
        for name in dir(cls):
            if hasattr(getattr(cls, name), "py_func"):
                offer_to_kernels(getattr(cls, name), partial(overload_method, cls.numba_class, name))

    def __new__(cls, *positional: Any, **named: Any) -> Any:
        values = positional + tuple(named.pop(name) for name in cls.field_names[len(positional) :])
        if named:
            raise TypeError(f"{cls.__name__} has no field {', '.join(named)}")
        if not IS_COMPILING:
            plain: Any = object.__new__(cls)
            vars(plain).update(zip(cls.field_names, values, strict=True))
            return plain
        return _construct(cls.numba_class(tuple(map(numba.typeof, values))), values)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self.field_names:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            return _field_values(self)[self.field_names.index(name)]

        def __setattr__(self, name: str, value: Any) -> None:
            if IS_COMPILING and name in self.field_names:
                raise AttributeError(f"only a kernel can set {type(self).__name__}.{name}")
            super().__setattr__(name, value)
