"""scikit-build-core, with the manylinux tag of the C library that the wheel is built against."""

import platform

from scikit_build_core import build
from scikit_build_core.build import (  # noqa: F401  pip looks them up here.
    build_sdist,
    get_requires_for_build_sdist,
    get_requires_for_build_wheel,
)


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, list[str] | str] | None = None,
    metadata_directory: str | None = None,
) -> str:
    glibc = platform.libc_ver()[1].replace(".", "_")
    tag = f"py3-none-manylinux_{glibc}_{platform.machine()}"
    settings = {"wheel.tags": tag, **(config_settings or {})}
    return build.build_wheel(wheel_directory, settings, metadata_directory)
