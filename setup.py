"""The package, for pip and for colcon. After changing a requirement, run `locks/update`."""

from pathlib import Path

from pybind11.setup_helpers import Pybind11Extension
from setuptools import find_packages, setup

SHIPPED = [
    file
    for pattern in ("config/*/*.*", "launch/*.py", "urdf/*.*", "rrc_msgs/msg/*.msg", "package.xml")
    for file in sorted(Path().glob(pattern))
]
NODES = [
    file.stem
    for file in sorted(Path("rrc_ros/nodes").glob("*.py"))
    if b"\ndef main(" in file.read_bytes()
]
NATIVE = Pybind11Extension(
    "rrc_ros._native",
    ["rrc_ros/native/module.cpp"],  # In the package, where `--symlink-install` finds it.
    depends=sorted(map(str, Path("rrc_ros/native").glob("*.hpp"))),
    cxx_std=17,
    # The last two let loops with square roots and comparisons run on several numbers at once.
    extra_compile_args=["-Wall", "-Wextra", "-O3", "-fno-math-errno", "-fno-trapping-math"],
)

setup(
    name="rrc_ros",
    version="0.1.0",
    description="A robot arm that learns what a person wants from pushes, stops and advice.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["rrc_ros*"]),
    package_data={"": ["*.html", "*.jinja", "*.pyi", "*.txt", "*.yaml"]},
    ext_modules=[NATIVE],
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rrc_ros"]),
        *((str("share/rrc_ros" / file.parent), [str(file)]) for file in SHIPPED),
    ],
    install_requires=[
        "cvxpy>=1.6",
        "huggingface-hub>=0.23",
        "jinja2>=3",
        "matplotlib>=3.8",
        "lz4>=4",
        "mcap>=1.6",
        "numpy>=1.26",
        "onnxruntime>=1.18",
        "pin>=3",
        "piqp>=0.6",
        "pyarrow>=15",
        "pybullet>=3.2.6",
        "pydantic>=2.7",
        "pyyaml>=6",
        "rich>=13",
        "rosbags>=0.11",
        "ruamel.yaml>=0.18",
        "scipy>=1.13",
        "tokenizers>=0.19",
        "trimesh>=4",
        "typer>=0.16",
        "viser>=1.1,<1.2",
        "websockets>=14",
        "xacro>=2",
        "zstandard>=0.22",
    ],
    entry_points={
        "console_scripts": [
            "rrc = rrc_ros.cli.main:main",
            *(f"rrc_{node} = rrc_ros.nodes.bringup.entry:start" for node in NODES),
        ]
    },
)
