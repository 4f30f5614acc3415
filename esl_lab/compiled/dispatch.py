"""numba's dispatcher, made to compile less and to load sooner.

numba gives every function machine code and a wrapper for Python, though most are only ever called by other
kernels, which take their own copy. Here a function is first a *body* of LLVM code, and gets an *entry*, with
machine code and a wrapper, only when Python calls it. Loading an entry does not start numba's compiler.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba import types
from numba.core import compiler, event, typing
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.environment import Environment, lookup_environment
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from esl_lab.compiled.cache import CacheFile

Types = tuple[Any, ...]


class _Library(JITCodeLibrary):
    def environments(self) -> list[Any]:
        """The Python constants that the code refers to."""
        found = (lookup_environment(variable.name) for variable in self._final_module.global_variables)
        return [environment for environment in found if environment is not None and environment.can_cache()]


class _BodyLibrary(_Library):
    """A function with its callees. They are inlined and optimised together once, in each entry."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _EntryLibrary(_Library):
    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.enable_object_caching()

    def _optimize_final_module(self) -> None:
        # Loading an environment imports its module, so the optimiser is let drop those that are not used.
        for variable in self._final_module.global_variables:
            if variable.linkage == llvm.Linkage.common:
                variable.linkage = "linkonce_odr"
        super()._optimize_final_module()


class _Body(NamedTuple):
    description: Any
    library: _BodyLibrary
    environments: list[Any]


class _Entry(NamedTuple):
    description: Any
    machine_code: bytes
    environment: Any
    environments: list[Any]


class _Overload(NamedTuple):
    """What numba's dispatcher reads of a compiled signature."""

    signature: Any
    entry_point: Any
    entry: _Entry
    """Keeps alive the environments that the code points to."""
    objectmode: bool = False


class Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        options = {"nopython": True, "error_model": "numpy", "_nrt": allocates}
        super().__init__(function, targetoptions=options)
        self._bodies: dict[Types, _Body] = {}

    def _compilation_chain_init_hook(self) -> None:
        """numba would search every installed package for extensions, as it does again before compiling."""

    @global_compiler_lock
    def compile(self, arguments: Types) -> Any:
        """For a call from Python."""
        if arguments not in self.overloads:
            rtsys.initialize(self.targetctx)
            file = self._file("entry", arguments)
            if entry := file.load():
                library = self._loaded(entry)
            else:
                with self._compiling(arguments):
                    entry, library = self._new_entry(arguments)
                if not library.has_dynamic_globals:
                    file.save(entry)
            for environment in entry.environments:
                library.codegen.set_env(environment.env_name, environment)
            function = self.targetctx.get_executable(library, entry.description, entry.environment)
            signature = typing.signature(entry.description.restype, *arguments)
            self.add_overload(_Overload(signature, function, entry))
        return self.overloads[arguments].entry_point

    def get_call_template(self, arguments: Types, keywords: dict[str, Any]) -> Any:
        """For a call from another kernel. A constant argument does not get a body of its own."""
        parameters, arguments = self._compiler.fold_argument_types(arguments, keywords)
        arguments = tuple(map(types.unliteral, arguments))
        signature = typing.signature(self._body(arguments).description.restype, *arguments)
        name = self.py_func.__name__
        return typing.make_concrete_template(name, name, [signature]), parameters, arguments, {}

    def get_overload(self, arguments: Types) -> Any:
        return self._bodies[tuple(arguments)].library

    def _file(self, form: str, arguments: Types) -> CacheFile:
        return CacheFile(self.py_func, form, arguments, self.targetctx.codegen().magic_tuple())

    @contextmanager
    def _compiling(self, arguments: Types) -> Iterator[None]:
        details = {"dispatcher": self, "args": arguments, "return_type": None}
        with event.trigger_event("numba:compile", data=details):
            yield

    @global_compiler_lock
    def _body(self, arguments: Types) -> _Body:
        if arguments not in self._bodies:
            file = self._file("body", arguments)
            library = _BodyLibrary(self.targetctx.codegen(), self.py_func.__qualname__)
            if stored := file.load():
                description, bitcode, environments = stored
                library._final_module, library._finalized = llvm.parse_bitcode(bitcode), True
            else:
                with self._compiling(arguments), self._compiling_counter:
                    result = self._lower(arguments, library)
                description, environments = result.fndesc, library.environments()
                description.typemap = description.calltypes = None
                if not library.has_dynamic_globals:
                    file.save((description, library._final_module.as_bitcode(), environments))
            self.targetctx.insert_user_function(library, description, [library])
            self._bodies[arguments] = _Body(description, library, environments)
        return self._bodies[arguments]

    def _lower(self, arguments: Types, library: _BodyLibrary) -> Any:
        flags = compiler.Flags()
        self.targetdescr.options.parse_as_flags(flags, self.targetoptions)
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        result = compiler.compile_extra(
            self.typingctx, self.targetctx, self.py_func, arguments, None, flags, {}, library
        )
        library._ensure_finalized()
        return result

    def _new_entry(self, arguments: Types) -> tuple[_Entry, _Library]:
        self.targetctx.refresh()
        body = self._body(arguments)
        # The wrapper adds constants, which a body that is loaded later must not replace.
        description = copy(body.description)
        description.env_name += "Entry"
        environment = Environment.from_fndesc(description)
        library = _EntryLibrary(self.targetctx.codegen(), self.py_func.__qualname__)
        context = self.targetctx.subtarget(enable_nrt=True, fndesc=description, environment=environment)
        with context.push_code_library(library):
            context.create_cpython_wrapper(library, description, environment, None, release_gil=True)
        library.add_linking_library(body.library)
        library.add_linking_library(rtsys.library)
        library.finalize()
        return _Entry(
            description, library._get_compiled_object(), environment, library.environments()
        ), library

    def _loaded(self, entry: _Entry) -> _Library:
        library = _EntryLibrary(self.targetctx.codegen(), self.py_func.__qualname__)
        library._set_compiled_object(entry.machine_code)
        library._finalize_final_module()
        library.codegen._engine._defined_symbols.add(entry.description.llvm_cpython_wrapper_name)
        return library
