"""Mutable objects that Python and kernels share, with methods that either side can call.

Unlike numba's `jitclass`, a struct's methods are cached. A kernel that takes a struct is compiled once
for each class of struct, which is how one learner serves every task and every feature generator.
"""

import hashlib
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

import numba
from numba import types
from numba.core import cgutils, typing
from numba.core.dispatcher import Dispatcher
from numba.core.imputils import impl_ret_borrowed
from numba.core.runtime.nrtdynmod import _meminfo_struct_type
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.experimental import structref
from numba.extending import intrinsic, lower_builtin, lower_getattr_generic, models, register_model

from esl_lab.compiled.cache import UNCACHED, source_stamp
from esl_lab.compiled.kernels import IS_COMPILING, kernel

_DATA_POINTER = 3


@structref.register
class _PlainStructType(types.StructRef):
    pass


class _StructType(_PlainStructType):
    def __init__(self, owner: type["Struct"], field_types: tuple[Any, ...]) -> None:
        super().__init__(tuple(zip(owner.field_names, field_types, strict=True)))
        self.owner = owner
        # The stamp makes a kernel that takes this struct compile again when the struct's code changes.
        identity = f"{owner.__module__}{source_stamp(owner.__module__)}{field_types}"
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self.name = f"{owner.__qualname__}@{digest}{UNCACHED if UNCACHED in identity else ''}"

    @property
    def key(self) -> Any:
        return self.owner, self.name


register_model(_StructType)(models.StructRefModel)


@lower_getattr_generic(_StructType)
def _get_field(context: Any, builder: Any, struct: _StructType, value: Any, name: str) -> Any:
    """As numba's own, but without a call into its runtime, which lean kernels lack."""
    header = builder.bitcast(
        context.make_helper(builder, struct, value).meminfo, _meminfo_struct_type.as_pointer()
    )
    data = builder.load(cgutils.gep_inbounds(builder, header, 0, _DATA_POINTER))
    layout = context.get_value_type(struct.get_data_type())
    fields = context.make_helper(
        builder, struct.get_data_type(), ref=builder.bitcast(data, layout.as_pointer())
    )
    return impl_ret_borrowed(context, builder, struct.field_dict[name], getattr(fields, name))


@infer_getattr
class _Methods(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> Any:
        method = getattr(struct.owner, name, None)
        if not isinstance(method, Dispatcher):
            return None

        class Call(AbstractTemplate):
            key = (_StructType, name)

            def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
                given = (struct, *map(types.unliteral, arguments))
                return types.Dispatcher(method).get_call_type(self.context, given, keywords).as_method()

        return types.BoundFunction(Call, struct)


def _lower_method(name: str) -> None:
    @lower_builtin((_StructType, name), _StructType, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        method = context.get_function(types.Dispatcher(getattr(signature.args[0].owner, name)), signature)
        return method(builder, arguments)


@intrinsic
def _fill(typing_context: Any, struct: _StructType, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        fields = zip(struct.field_dict.items(), cgutils.unpack_tuple(builder, arguments[1]), strict=True)
        for (name, field_type), value in fields:
            setter = context.get_setattr(name, typing.signature(types.none, struct, field_type))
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
    _lowered: ClassVar[set[str]] = set()

    def __init_subclass__(cls) -> None:
        cls.field_names += tuple(cls.__annotations__)
        for name, member in vars(cls).items():
            if isinstance(member, Dispatcher) and name not in cls._lowered:
                cls._lowered.add(name)
                _lower_method(name)

    def __new__(cls, *positional: Any, **named: Any) -> Any:
        values = positional + tuple(named.pop(name) for name in cls.field_names[len(positional) :])
        if named:
            raise TypeError(f"{cls.__name__} has no field {', '.join(named)}")
        if not IS_COMPILING:
            plain: Any = object.__new__(cls)
            vars(plain).update(zip(cls.field_names, values, strict=True))
            return plain
        return _construct(_StructType(cls, tuple(map(numba.typeof, values))), values)

    @classmethod
    def _numba_box_(cls, struct_type: _StructType, memory: Any) -> "Struct":
        struct = object.__new__(struct_type.owner)
        struct._type, struct._meminfo = struct_type, memory
        return struct

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self.field_names:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            return _field_values(self)[self.field_names.index(name)]

        def __setattr__(self, name: str, value: Any) -> None:
            if IS_COMPILING and name in self.field_names:
                raise AttributeError(f"only a kernel can set {type(self).__name__}.{name}")
            super().__setattr__(name, value)


structref.define_boxing(_StructType, Struct)
