"""The package, for pip and for colcon. After changing a requirement, run `locks/update`."""

from pathlib import Path

from setuptools import find_packages, setup

SHIPPED = [path for top in ("config", "launch", "urdf") for path in sorted(Path(top).rglob("*.*"))]

setup(
    name="rrc_ros",
    version="0.1.0",
    description="A robot arm that learns what a person wants from pushes, stops and advice.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["rrc_ros*"]),
    package_data={"": ["py.typed", "*.html", "*.jinja", "*.css", "*.js", "*.txt", "*.yaml"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rrc_ros"]),
        ("share/rrc_ros", ["package.xml"]),
        *(
            (f"share/rrc_ros/{file.parent}", [str(file)])
            for file in SHIPPED
            if file.suffix != ".pyc"
        ),
    ],
    install_requires=[
        "cvxpy>=1.6",
        "jinja2>=3",
        "matplotlib>=3.8",
        "mcap>=1.2",
        "numpy>=1.26",
        "osqp>=1",
        "pin>=3",
        "piqp>=0.6",
        "pyarrow>=15",
        "pybullet>=3.2.6",
        "pydantic>=2.7",
        "pyyaml>=6",
        "rich>=13",
        "rosbags>=0.11",
        "scipy>=1.13",
        "typer>=0.16",
        "viser>=1.1,<1.2",
        "xacro>=2",
    ],
    entry_points={"console_scripts": ["rrc = rrc_ros.cli.main:main"]},
)
