"""Build with: TORCH_CUDA_ARCH_LIST=9.0+PTX python setup.py build_ext --inplace"""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="locked",
    py_modules=[],
    ext_modules=[
        CUDAExtension(
            "locked",
            ["binding.cpp", "locked_sum.cu"],
            extra_compile_args={"cxx": ["-O0", "-g0"], "nvcc": ["-lineinfo"]},
        )
    ],
    cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
)
