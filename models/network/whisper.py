"""The first layers of Whisper-tiny's encoder (Radford et al.), under its own parameter names."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from models.network.layers import linear_weight, stack_frames

BANDS, WIDTH, HEADS = 80, 384, 6
WINDOW = 200  # mel frames in one pass. It is fixed, because the features vary with the length


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj = nn.Linear(WIDTH, WIDTH)
        self.k_proj = nn.Linear(WIDTH, WIDTH, bias=False)
        self.v_proj = nn.Linear(WIDTH, WIDTH)
        self.out_proj = nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = (
            layer(x).unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for layer in (self.q_proj, self.k_proj, self.v_proj)
        )
        # On a CPU the fused kernel takes twice as long in bfloat16, and its gradient three times.
        inferring = torch.is_inference_mode_enabled() and q.dtype == torch.bfloat16
        if q.is_cpu and (q.requires_grad or inferring):
            mixed = (q @ k.mT * q.shape[-1] ** -0.5).softmax(dim=-1) @ v
        else:
            mixed = F.scaled_dot_product_attention(q, k, v)
        return self.out_proj(mixed.transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.self_attn_layer_norm = nn.LayerNorm(WIDTH)
        self.self_attn = _Attention()
        self.final_layer_norm = nn.LayerNorm(WIDTH)
        self.fc1 = nn.Linear(WIDTH, 4 * WIDTH)
        self.fc2 = nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        x = x + self.self_attn(self.self_attn_layer_norm(x))
        return x + self.fc2(F.gelu(self.fc1(self.final_layer_norm(x))))


class WhisperLayers(nn.Module):
    positions: Tensor

    def __init__(self, depth: int) -> None:
        super().__init__()
        self.conv1 = nn.Linear(3 * BANDS, WIDTH)
        self.conv2 = nn.Linear(3 * WIDTH, WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(depth))
        self.register_buffer("positions", torch.zeros(WINDOW // 2, WIDTH))

    def load_pretrained(self, weights: Mapping[str, Tensor]) -> None:
        """From the `model.safetensors` of openai/whisper-tiny."""
        own = {"positions": weights["model.encoder.embed_positions.weight"][: WINDOW // 2]}
        for name, _ in self.named_parameters():
            tensor = weights[f"model.encoder.{name}"]
            own[name] = linear_weight(tensor) if tensor.ndim == 3 else tensor
        self.load_state_dict(own)

    def forward(self, power: Tensor) -> list[Tensor]:
        """Mel power to the convolutions' output and each layer's, at half the frame rate."""
        batch, frames, _ = power.shape
        x = (torch.log10(power + 1e-7) + 4) / 4  # Whisper's own scaling
        if frames != WINDOW:  # whole windows: the last is filled up from the clip's start
            filled = torch.arange(frames + -frames % WINDOW, device=x.device) % frames
            x = x[:, filled].view(-1, WINDOW, BANDS)
        x = F.gelu(self.conv1(stack_frames(x, 3)))
        outputs = [F.gelu(self.conv2(stack_frames(x, 3, stride=2)))]
        x = outputs[0] + self.positions.to(x.dtype)
        for layer in self.layers:
            x = layer(x)
            outputs.append(x - self.positions.to(x.dtype))
        return [y.reshape(batch, -1, WIDTH)[:, : frames // 2] for y in outputs]
