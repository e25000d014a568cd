"""Fits a line on the GPU. Nothing here knows of opencudart:

opencudart run --stats -- python train.py
"""

import sys

import torch

torch.manual_seed(0)
x = torch.randn(4096, 1, device="cuda")
y = 3 * x + 2
model = torch.nn.Linear(1, 1, device="cuda")
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)

for _ in range(100):
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(x), y).backward()
    optimizer.step()

line = f"y = {model.weight.item():.3f} x + {model.bias.item():.3f}"
print(line)
sys.exit(line != "y = 3.000 x + 2.000")
