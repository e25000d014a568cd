"""PyTorch jobs that are bound by their launches. compare.py says what they print and read."""

import hashlib
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

Job = Callable[[], Tensor]


def transformer(width: int, layers: int) -> nn.Module:
    layer = nn.TransformerEncoderLayer(
        width, width // 64, 4 * width, dropout=0, batch_first=True, norm_first=True
    )
    return nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)


class Residual(nn.Sequential):  # type: ignore[misc]
    def forward(self, image: Tensor) -> Tensor:
        return torch.relu(image + super().forward(image))


def resnet(blocks: list[int], kernels: list[int]) -> nn.Module:
    def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Module:
        weights = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
        return nn.Sequential(weights, nn.BatchNorm2d(outputs), nn.ReLU())

    layers = [convolution(3, 32, 7, 4)]
    for stage, count in enumerate(blocks):
        width = 64 << stage
        layers.append(convolution(width // 2, width, 1, 2))
        layers += [Residual(*(convolution(width, width, size) for size in kernels)) for _ in range(count)]
    return nn.Sequential(*layers)


def inference(model: nn.Module, value: Tensor, steps: int, feeds_back: bool = False) -> Job:
    model.eval()

    def job() -> Tensor:
        result = value
        with torch.no_grad():
            for _ in range(steps):
                result = model(result.tanh() if feeds_back else value)
        return result

    return job


def training(model: nn.Module, batch: Tensor, steps: int) -> Job:
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9)

    def job() -> Tensor:
        for _ in range(steps):
            optimizer.zero_grad()
            loss = model(batch).square().mean()
            loss.backward()
            optimizer.step()
        return loss

    return job


def element_wise(start: Tensor) -> Job:
    def job() -> Tensor:
        value = start
        for _ in range(3000):
            value = (value * 1.01 + 0.1).tanh()
        return value

    return job


def measure(name: str, job: Job) -> None:
    start = time.perf_counter()
    result = job().detach().cpu()
    milliseconds = (time.perf_counter() - start) * 1e3
    print(f"pytorch/{name}, ms: {milliseconds}: {hashlib.sha256(result.numpy().tobytes()).hexdigest()[:16]}")


def make_jobs() -> dict[str, Job]:
    perceptron = nn.Sequential(*(layer for _ in range(24) for layer in (nn.Linear(256, 256), nn.Tanh())))
    deep, shallow = resnet([3, 4, 6, 3], [1, 3, 1]), resnet([2, 2, 2, 2], [3, 3])
    return {
        "decoding": inference(transformer(1024, 16), torch.randn(1, 1, 1024), 40, feeds_back=True),
        "encoding 32 tokens": inference(transformer(768, 12), torch.randn(1, 32, 768), 40),
        "50 convolutions, inference": inference(deep, torch.randn(1, 3, 224, 224), 20),
        "20 convolutions, training": training(shallow, torch.randn(8, 3, 64, 64), 20),
        "perceptron, training": training(perceptron, torch.randn(32, 256), 20),
        "element-wise steps": element_wise(torch.randn(64, 64)),
    }


def main() -> None:
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(0)
    with torch.device("cuda"):  # While it lasts, every operation takes a detour through Python.
        jobs = make_jobs()
    while True:
        for name, job in jobs.items():
            measure(name, job)
        print(flush=True)
        if not sys.stdin.readline():
            return


if __name__ == "__main__":
    main()
