"""DINOv2's small vision transformer (Oquab et al. 2024), with its published weights' names."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, DEPTH = 384, 6, 12
PATCH_PX = 14
GRID = 37  # patches along each side of the picture that the position embeddings were learned on
STRIDE_PX = 16  # pictures are shrunk until a patch covers this
READ_AFTER = (8, 12)  # blocks: the earlier keeps more of the shape, the last more of the kind
FEATURE_WIDTH = WIDTH * len(READ_AFTER)


def _group(**parts: nn.Module) -> nn.ModuleDict:
    return nn.ModuleDict(parts)


def _layer_norm() -> nn.LayerNorm:
    return nn.LayerNorm(WIDTH, eps=1e-6)


class LayerScale(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lambda1 = nn.Parameter(torch.ones(WIDTH))

    def forward(self, tokens: Tensor) -> Tensor:
        return tokens * self.lambda1


class SelfAttention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.attention = _group(**{x: nn.Linear(WIDTH, WIDTH) for x in ("query", "key", "value")})
        self.output = _group(dense=nn.Linear(WIDTH, WIDTH))

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = (
            projection(tokens).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for projection in self.attention.values()
        )
        heads = functional.scaled_dot_product_attention(query, key, value)
        mixed: Tensor = self.output["dense"](heads.transpose(1, 2).flatten(2))
        return mixed


class TransformerBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.attention, self.layer_scale1 = _layer_norm(), SelfAttention(), LayerScale()
        self.norm2, self.layer_scale2 = _layer_norm(), LayerScale()
        self.mlp = _group(fc1=nn.Linear(WIDTH, 4 * WIDTH), fc2=nn.Linear(4 * WIDTH, WIDTH))

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens + self.layer_scale1(self.attention(self.norm1(tokens)))
        hidden = functional.gelu(self.mlp["fc1"](self.norm2(tokens)))
        return torch.add(tokens, self.layer_scale2(self.mlp["fc2"](hidden)))


class Embeddings(nn.Module):
    """The class token, then a token for each patch, row by row."""

    def __init__(self) -> None:
        super().__init__()
        self.cls_token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.position_embeddings = nn.Parameter(torch.zeros(1, 1 + GRID**2, WIDTH))
        self.patch_embeddings = _group(projection=nn.Conv2d(3, WIDTH, PATCH_PX, PATCH_PX))

    def forward(self, images: Tensor) -> Tensor:
        patches = self.patch_embeddings["projection"](images)
        first, grid = self.position_embeddings[:, :1], self.position_embeddings[:, 1:]
        grid = grid.mT.reshape(1, WIDTH, GRID, GRID)
        patches = patches + functional.interpolate(grid, patches.shape[2:], mode="bicubic")
        first = (self.cls_token + first).expand(images.shape[0], -1, -1)
        return torch.cat([first, patches.flatten(2).mT], dim=1)


class VisionTransformer(nn.Module):
    """From standardised pictures to one map of features, at a stride of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.embeddings, self.layernorm = Embeddings(), _layer_norm()
        self.encoder = _group(layer=nn.ModuleList(TransformerBlock() for _ in range(DEPTH)))

    def forward(self, images: Tensor) -> Tensor:
        grid = [side // STRIDE_PX for side in images.shape[2:]]
        shrunk = functional.interpolate(images, [PATCH_PX * x for x in grid], mode="bilinear")
        tokens, read = self.embeddings(shrunk), []
        for count, block in enumerate(self.encoder["layer"].children(), start=1):
            tokens = block(tokens)
            if count in READ_AFTER:
                read.append(self.layernorm(tokens[:, 1:]))
        return torch.cat(read, dim=2).reshape(-1, *grid, FEATURE_WIDTH).permute(0, 3, 1, 2)
