"""SigLIP's two towers, for inference. Each is loaded alone, since many uses need only one."""

from typing import Any

import torch
from PIL.Image import Resampling
from pydantic import BaseModel
from torch import Tensor, nn
from torch.nn import functional

from akgp.encoders.layers import Attention, FeedForward, Weights

ACTIVATIONS = {"gelu_pytorch_tanh": "tanh", "gelu": "none"}  # config.json's names, and torch's


class TowerConfig(BaseModel):
    """A tower's section of config.json, which leaves out these defaults."""

    hidden_size: int = 768
    num_hidden_layers: int = 12
    num_attention_heads: int = 12
    hidden_act: str = "gelu_pytorch_tanh"
    layer_norm_eps: float = 1e-6
    image_size: int = 224


class Preprocessing(BaseModel):
    """preprocessor_config.json, with its defaults."""

    resample: Resampling = Resampling.BICUBIC
    image_mean: tuple[float, float, float] = (0.5, 0.5, 0.5)
    image_std: tuple[float, float, float] = (0.5, 0.5, 0.5)


class Layer:
    def __init__(self, weights: Weights, name: str, config: TowerConfig) -> None:
        projections = (weights.linear(f"{name}.self_attn.{part}_proj") for part in ("q", "k", "v", "out"))
        query, key, value, output = projections
        self.attend = Attention(query, key, value, output, config.num_attention_heads)
        # The exact function is five times as fast, and nearer to the approximation than one step of 8 bits.
        gelu = "none" if weights.runtime.int8 else ACTIVATIONS[config.hidden_act]
        self.feed = FeedForward(weights.linear(f"{name}.mlp.fc1"), weights.linear(f"{name}.mlp.fc2"), gelu)
        self.first_norm = weights.norm(f"{name}.layer_norm1", config.layer_norm_eps)
        self.second_norm = weights.norm(f"{name}.layer_norm2", config.layer_norm_eps)

    def __call__(self, states: Tensor) -> Tensor:
        states = self.attend(self.first_norm(states)).add_(states)
        return self.feed(self.second_norm(states)).add_(states)


class Encoder:
    """Adds positions to embeddings [rows, tokens, size], then runs the layers and the last norm."""

    def __init__(self, weights: Weights, tower: str, last_norm: str, config: TowerConfig) -> None:
        self.positions = weights[f"{tower}.embeddings.position_embedding.weight"]
        names = (f"{tower}.encoder.layers.{number}" for number in range(config.num_hidden_layers))
        self._layers = [Layer(weights, name, config) for name in names]
        self._norm = weights.norm(f"{tower}.{last_norm}", config.layer_norm_eps)

    def __call__(self, embeddings: Tensor) -> Tensor:
        states = embeddings + self.positions
        for layer in self._layers:
            states = layer(states)
        return self._norm(states)


class VisionTower:
    def __init__(self, weights: Weights, config: TowerConfig, preprocessing: Preprocessing) -> None:
        self._runtime, self.preprocessing = weights.runtime, preprocessing
        self._kernel = weights["vision_model.embeddings.patch_embedding.weight"]
        self._bias = weights["vision_model.embeddings.patch_embedding.bias"]
        self._encoder = Encoder(weights, "vision_model", "post_layernorm", config)
        head = "vision_model.head"
        self._probe = weights[f"{head}.probe"]
        self._pooling = _pooling(weights, f"{head}.attention", config)
        self._norm = weights.norm(f"{head}.layernorm", config.layer_norm_eps)
        widen, narrow = (weights.linear(f"{head}.mlp.{part}", exact=True) for part in ("fc1", "fc2"))
        self._feed = FeedForward(widen, narrow, ACTIVATIONS[config.hidden_act])

    def patches(self, pixels: Tensor) -> Tensor:
        """From bytes [pictures, height, width, 3] to [pictures, patches, size]."""
        device, how = self._runtime.frozen_device, self.preprocessing
        mean, std = torch.tensor([how.image_mean, how.image_std], device=device)
        scaled = ((pixels.to(device) / 255 - mean) / std).permute(0, 3, 1, 2).to(self._runtime.dtype)
        grid = functional.conv2d(scaled, self._kernel, self._bias, stride=self._kernel.shape[-1])
        return self._encoder(grid.flatten(2).transpose(1, 2))

    def pool(self, patches: Tensor, hidden: Tensor) -> Tensor:
        """[pictures, views, size]. `hidden` [views, patches] is true where a view leaves a patch out."""
        probes = self._probe.expand(len(patches), len(hidden), -1)
        pooled = self._pooling(probes, patches, patches, attn_mask=hidden, need_weights=False)[0]
        return pooled + self._feed(self._norm(pooled))


class TextTower:
    def __init__(self, weights: Weights, config: TowerConfig) -> None:
        self._tokens = weights["text_model.embeddings.token_embedding.weight"]
        self._encoder = Encoder(weights, "text_model", "final_layer_norm", config)
        self._head = weights.linear("text_model.head", exact=True)
        self.length = len(self._encoder.positions)

    def __call__(self, ids: Tensor) -> Tensor:
        """From [texts, length] to [texts, size]. The last token stands for its text."""
        return self._head(self._encoder(self._tokens[ids.to(self._tokens.device)])[:, -1])


def _pooling(weights: Weights, name: str, config: TowerConfig) -> Any:
    attention = nn.MultiheadAttention(
        config.hidden_size, config.num_attention_heads, batch_first=True, device="meta"
    )
    attention.load_state_dict({key: weights[f"{name}.{key}"] for key in attention.state_dict()}, assign=True)
    return attention.eval().requires_grad_(False)
