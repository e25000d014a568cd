"""CuPy, whose runtimes are static: its own kernels, CUB, Thrust, random numbers, cuBLAS and a graph."""

import hashlib

import cupy


def show(name: str, values: cupy.ndarray) -> None:
    print(name, hashlib.sha256(values.get().tobytes()).hexdigest()[:16])


def main() -> None:
    values = cupy.random.default_rng(1).random(1 << 20, dtype=cupy.float32)
    show("random", values)
    show("element-wise", cupy.sin(values) * 2 + 1)
    show("sum", (values * 100).astype(cupy.int64).sum())
    show("sort", cupy.sort(values))
    show("product", values.reshape(1024, 1024) @ values.reshape(1024, 1024))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cupy.cuda.Device().synchronize()
        values *= 2  # Compiled here, since that cannot be done in a capture.
        stream.begin_capture()
        values *= 2
        stream.end_capture().launch()
        show("graph", values)


if __name__ == "__main__":
    main()
