"""PyTorch modules for 6x6 Othello, where spawned workers can import them."""

import torch
from torch import nn

ACTIONS = 37


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(2, 4, 3), nn.BatchNorm2d(4), nn.Dropout(0.5), nn.Flatten()
        )
        self.policy, self.value = nn.Linear(64, ACTIONS), nn.Linear(64, 1)

    def forward(self, observations):
        features = self.body(observations)
        return self.policy(features), self.value(features).tanh()


class Constant(nn.Module):
    """Its logits are a view of its weights."""

    def __init__(self):
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(ACTIONS))

    def forward(self, observations):
        return self.logits.expand(len(observations), -1), torch.zeros(len(observations))
