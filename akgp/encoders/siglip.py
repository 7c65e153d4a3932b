"""SigLIP's two towers, for inference. Each is loaded alone, since many uses need only one."""

from functools import partial

import torch
from PIL.Image import Resampling
from pydantic import BaseModel
from torch import Tensor
from torch.nn import functional

from akgp.encoders.attention import attend
from akgp.encoders.layers import FeedForward, Weights, by_head
from akgp.encoders.parallel import across_cores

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
        self.project = weights.linear(*(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        self.output, self.heads = weights.linear(f"{name}.self_attn.out_proj"), config.num_attention_heads
        # The exact function is five times as fast, and nearer to the approximation than one step of 8 bits.
        gelu = "none" if weights.runtime.int8 else ACTIVATIONS[config.hidden_act]
        self.feed = FeedForward(weights.linear(f"{name}.mlp.fc1"), weights.linear(f"{name}.mlp.fc2"), gelu)
        self.first_norm = weights.norm(f"{name}.layer_norm1", config.layer_norm_eps)
        self.second_norm = weights.norm(f"{name}.layer_norm2", config.layer_norm_eps)

    def __call__(self, states: Tensor) -> Tensor:
        queries, keys, values = by_head(self.project(self.first_norm(states)), self.heads)
        mixed = attend(queries, keys, values, scale=keys.shape[-1] ** -0.5)
        states = self.output(mixed.flatten(2)).add_(states)
        return self.feed(self.second_norm(states)).add_(states)


class Encoder:
    """Adds positions to embeddings [rows, tokens, size], then runs the layers and the last norm."""

    def __init__(self, weights: Weights, tower: str, last_norm: str, config: TowerConfig) -> None:
        self.positions = weights[f"{tower}.embeddings.position_embedding.weight"]
        names = [f"{tower}.encoder.layers.{number}" for number in range(config.num_hidden_layers)]
        self._layers = list(
            across_cores(partial(Layer, weights, config=config), names, self.positions.device)
        )
        self._norm = weights.norm(f"{tower}.{last_norm}", config.layer_norm_eps)

    def __call__(self, embeddings: Tensor) -> Tensor:
        states = embeddings + self.positions
        for layer in self._layers:
            states = layer(states)
        return self._norm(states)


class Pooling:
    """One learned probe attends to the patches, once for each view."""

    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        matrices, biases = (
            weights[f"{name}.attention.in_proj_{part}"].chunk(3) for part in ("weight", "bias")
        )
        for_query, *self._for_patches = zip(matrices, biases, strict=True)
        self._query = functional.linear(weights[f"{name}.probe"], *for_query).view(1, heads, 1, -1)
        self._output, self._heads = weights.linear(f"{name}.attention.out_proj", exact=True), heads

    def __call__(self, patches: Tensor, hidden: Tensor) -> Tensor:
        keys, values = (
            functional.linear(patches, *projection).unflatten(2, (self._heads, -1)).transpose(1, 2)
            for projection in self._for_patches
        )
        queries = self._query.repeat(len(patches), 1, len(hidden), 1)
        mixed = functional.scaled_dot_product_attention(queries, keys, values, attn_mask=~hidden)
        return self._output(mixed.transpose(1, 2).flatten(2))


class VisionTower:
    def __init__(self, weights: Weights, config: TowerConfig, preprocessing: Preprocessing) -> None:
        self._runtime, self.preprocessing = weights.runtime, preprocessing
        kernel = weights["vision_model.embeddings.patch_embedding.weight"]  # [size, 3, side, side]
        self._side, self._kernel = kernel.shape[-1], kernel.permute(0, 2, 3, 1).flatten(1)
        colours = torch.tensor([preprocessing.image_mean, preprocessing.image_std], device=kernel.device)
        self._mean, self._std = colours.repeat(1, self._side**2)
        self._bias = weights["vision_model.embeddings.patch_embedding.bias"]
        self._encoder = Encoder(weights, "vision_model", "post_layernorm", config)
        head = "vision_model.head"
        self._pooling = Pooling(weights, head, config.num_attention_heads)
        self._norm = weights.norm(f"{head}.layernorm", config.layer_norm_eps)
        widen, narrow = (weights.linear(f"{head}.mlp.{part}", exact=True) for part in ("fc1", "fc2"))
        self._feed = FeedForward(widen, narrow, ACTIVATIONS[config.hidden_act])

    def patches(self, pixels: Tensor) -> Tensor:
        """From bytes [pictures, height, width, 3] to [pictures, patches, size]."""
        side, lines = self._side, pixels.to(self._runtime.frozen_device).flatten(2)
        squares = lines.unfold(1, side, side).unfold(2, 3 * side, 3 * side).flatten(3).flatten(1, 2)
        scaled = ((squares / 255 - self._mean) / self._std).to(self._runtime.dtype)
        return self._encoder(functional.linear(scaled, self._kernel, self._bias))

    def pool(self, patches: Tensor, hidden: Tensor) -> Tensor:
        """[pictures, views, size]. `hidden` [views, patches] is true where a view leaves a patch out."""
        pooled = self._pooling(patches, hidden)
        return pooled + self._feed(self._norm(pooled))


class TextTower:
    def __init__(self, weights: Weights, config: TowerConfig) -> None:
        self._tokens = weights.embedding("text_model.embeddings.token_embedding")
        self._encoder = Encoder(weights, "text_model", "final_layer_norm", config)
        self._head = weights.linear("text_model.head", exact=True)
        self.length = len(self._encoder.positions)

    def __call__(self, ids: Tensor) -> Tensor:
        """From [texts, length] to [texts, size]. The last token stands for its text."""
        return self._head(self._encoder(self._tokens(ids))[:, -1])
