"""The optional C extension. Where it cannot be compiled, the install goes on without it."""

from setuptools import Extension, setup

kernels = Extension(
    "antilang.engine._kernels",
    ["antilang/engine/_kernels.c"],
    depends=["antilang/engine/_product.h"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    # Without contraction, the compiler cannot round one copy of a loop differently from another. Without
    # trapping, it can turn a loop that has a choice in it into vectors.
    extra_compile_args=["-O3", "-fopenmp", "-ffp-contract=off", "-fno-trapping-math"],
    extra_link_args=["-fopenmp"],
    libraries=["m"],
    py_limited_api=True,
    optional=True,
)

setup(ext_modules=[kernels], options={"bdist_wheel": {"py_limited_api": "cp311"}})
