"""The package, for pip and for colcon. After changing a requirement, run `locks/update`."""

import ast
import re
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

SHIPPED = [
    file
    for pattern in (
        "config/*/*.*",
        "launch/*.py",
        "urdf/**/*.*",
        "rrc_msgs/msg/*.msg",
        "package.xml",
    )
    for file in sorted(Path().glob(pattern))
]
NODES = [
    file.stem
    for file in sorted(Path("rrc_ros/nodes").glob("*.py"))
    if b"\ndef main(" in file.read_bytes()
]
KERNELS = [
    f"rrc_ros/kernels/{name}.py"
    for name in ("vectors", "chain", "algebra", "convex", "gaps", "sweep", "sampling")
]
# Short names in the kernels' `# pythran export` lines. Each may use those after it.
KERNEL_TYPES = {
    "SPACE": "(TABLES, float[:], float, float)",
    "TABLES": "JOINTS, SHAPES, PAIRS",
    "JOINTS": "(float[:,:,:], ROWS)",
    "SHAPES": "(float[:,:,:], int[:,:] order(C), ROWS, ROWS, ROWS)",
    "PAIRS": "(int[:,:] order(C), float[:], int[:], ROWS)",
    "ROWS": "float[:,:] order(C)",
}


_VECTOR = "tuple[float, float, float]"
KERNEL_RESULTS = {
    "Vector": _VECTOR,
    "Frame": f"tuple[{_VECTOR}, {_VECTOR}, {_VECTOR}, {_VECTOR}]",
    "Convex": f"tuple[int, {_VECTOR}, int, int]",
    "Contact": f"tuple[float, {_VECTOR}, {_VECTOR}]",
    **{name: name for name in ("bool", "int", "float")},
    **{name: name for name in ("tuple[float, float]", "tuple[int, float, float]")},
}


class ForPythran(ast.NodeTransformer):
    """Leaves out the kernels' imports of each other and most types, and declares their results.

    Left to infer those, and what they alias, Pythran and the compiler run out of memory. For the
    same reason, a kernel states the type of a number that ends a long computation.
    """

    def __init__(self):
        self.results = {}

    def visit_ImportFrom(self, node):
        return None

    def visit_If(self, node):
        return None if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)

    def visit_Expr(self, node):
        return None if isinstance(node.value, ast.Constant) else node

    def visit_AnnAssign(self, node):
        node.annotation = ast.Name(KERNEL_RESULTS[ast.unparse(node.annotation)])
        return node

    def visit_Assign(self, node):
        call, target = node.value, node.targets[0]
        known = isinstance(call, ast.Call) and self.results.get(ast.unparse(call.func))
        if known and isinstance(target, ast.Name):
            return ast.AnnAssign(target, ast.Name(known), call, simple=1)
        return node

    def visit_FunctionDef(self, node):
        self.result, node.returns = KERNEL_RESULTS.get(ast.unparse(node.returns)), None
        self.results[node.name] = self.result
        for argument in node.args.args:
            argument.annotation = None
        return self.generic_visit(node)

    def visit_Return(self, node):
        if not self.result:
            return node
        value = f"{self.result.partition('[')[0]}(({ast.unparse(node.value)}))"
        return ast.parse(f"result: {self.result} = {value}; return result").body


class BuildKernels(build_ext):
    """Compiles all the kernels as one module, which takes a third of the time that several do."""

    def build_extension(self, extension):
        from pythran import compile_pythrancode
        from pythran.config import cfg, make_extension

        texts = [Path(file).read_text(encoding="utf-8") for file in KERNELS]
        exports = "\n".join(re.findall(r"^# pythran export .*", "".join(texts), re.MULTILINE))
        for name, meaning in KERNEL_TYPES.items():
            exports = exports.replace(name, meaning)
        code = ast.unparse(ForPythran().visit(ast.parse("".join(texts))))
        source = Path(self.build_temp, "_kernels.cpp")
        source.parent.mkdir(parents=True, exist_ok=True)
        joined = f"{exports}\n{code}"
        cfg.set("typing", "max_interprocedural_combiner", "0")  # No kernel fills an empty list.
        passes = ["pythran.optimizations.Square"]  # The others are for arrays, and take long.
        compile_pythrancode("_kernels", joined, opts=passes, cpponly=True, output_file=str(source))
        # By default even an index into an array stays a call, in a file as large as this.
        flags = ["-O2", "-g0", "-w", "-fno-trapping-math", "-finline-limit=600"]
        flags += ["--param=inline-unit-growth=1000", "-fno-tree-vectorize"]
        needs = make_extension(python=True, config=["compiler.blas=none"], extra_compile_args=flags)
        vars(extension).update(needs, sources=[str(source)])
        super().build_extension(extension)


setup(
    name="rrc_ros",
    version="0.1.0",
    description="A robot arm that learns what a person wants from pushes, stops and advice.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["rrc_ros*"]),
    package_data={"": ["*.html", "*.jinja", "*.pyi", "*.txt", "*.yaml"]},
    ext_modules=[Extension("rrc_ros._kernels", KERNELS)],
    cmdclass={"build_ext": BuildKernels},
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
        "pycollada>=0.8",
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
