"""Models for the hook's tests and benchmark. Each gives a callable, and inputs at three sizes."""

import torch
import torch.nn.functional as F
from torch import nn


def images(channels, *shapes):
    return [(torch.randn(n, channels, h, w),) for n, h, w in shapes]


def grids(channels, *shapes):
    return [(torch.randn(n, h, w, channels),) for n, h, w in shapes]


def sequences(width, *shapes):
    return [(torch.randn(n, length, width),) for n, length in shapes]


def resnet18():
    import torchvision

    return torchvision.models.resnet18().eval(), images(3, (2, 64, 72), (3, 70, 90), (4, 97, 65))


def swin_block(shift=0):
    from torchvision.models.swin_transformer import SwinTransformerBlock

    block = SwinTransformerBlock(32, 2, window_size=[7, 7], shift_size=[shift, shift])
    return block.eval(), grids(32, (2, 18, 23), (3, 24, 17), (4, 30, 40))


def shifted_swin_with_merging():
    from torchvision.models.swin_transformer import PatchMerging

    block, _ = swin_block(shift=3)
    inputs = grids(32, (2, 18, 24), (3, 26, 20), (4, 31, 40))
    return nn.Sequential(block, PatchMerging(32)).eval(), inputs


def unbacked(count=100):
    def split_then_cat(x, lengths):
        pieces = torch.split(x, lengths.tolist())
        return torch.cat([piece * (k + 1) for k, piece in enumerate(pieces)])

    lengths = [torch.randint(0, most, (count,)) for most in (4, 6, 9)]
    for each in lengths:
        torch._dynamo.mark_static(each)
    return split_then_cat, [(torch.randn(int(each.sum()), 8), each) for each in lengths]


def few_unbacked():
    return unbacked(10)


def llama(layers=2):
    import transformers

    config = transformers.LlamaConfig(
        vocab_size=128,
        hidden_size=64,
        intermediate_size=96,
        num_hidden_layers=layers,
        num_attention_heads=4,
        num_key_value_heads=2,
        use_cache=False,
    )
    model = transformers.LlamaForCausalLM(config).eval()
    inputs = [(torch.randint(0, 128, shape),) for shape in ((2, 11), (3, 17), (5, 40))]
    return lambda ids: model(ids).logits, inputs


def windows():
    """Pads to whole windows, normalises each, and crops again."""

    def run(x):
        n, length, width = x.shape
        padded = F.pad(x, (0, 0, 0, (5 - length % 5) % 5))
        count = padded.shape[1] // 5
        tiles = padded.view(n * count, padded.shape[1] // count, width).softmax(1)
        return tiles.reshape(n, -1, width)[:, :length] + x.roll(2, 1)

    return run, sequences(6, (2, 13), (3, 22), (4, 39))


def strided_convolutions():
    model = nn.Sequential(
        nn.Conv2d(3, 8, 3, stride=2, padding=1),
        nn.GroupNorm(2, 8),
        nn.ReLU(),
        nn.MaxPool2d(3, stride=2, padding=1),
        nn.Conv2d(8, 4, 3, padding=1),
    )
    return model, images(3, (2, 20, 26), (4, 33, 21), (5, 40, 47))


def encoder_layer():
    layer = nn.TransformerEncoderLayer(16, 2, 32, dropout=0.0, batch_first=True)
    return layer, sequences(16, (3, 7), (4, 12), (5, 33))


def pixel_shuffle():
    def run(x):
        n, channels, h, w = x.shape
        mixed = x.view(n, 2, channels // 2, h, w).transpose(1, 2).reshape(n, channels, h, w)
        return F.pixel_shuffle(mixed, 2).flatten(2).cos()

    return run, images(8, (2, 5, 7), (3, 9, 4), (5, 17, 33))


def upsampling():
    def run(x):
        small = F.avg_pool2d(x, 2)
        return F.interpolate(small, scale_factor=2.0, mode="nearest").sin()

    return run, images(3, (2, 10, 14), (4, 17, 9), (5, 32, 21))


def slices_and_padding():
    def run(x):
        mirrored = F.pad(x, (2, 3), mode="reflect").flip(1)
        return torch.cat([mirrored[:, 1::2, ::3], mirrored[:, 1::2, 1:-1]], 2).repeat(1, 2, 1)

    return run, [(torch.randn(shape),) for shape in ((2, 7, 11), (3, 12, 20), (4, 9, 37))]


def rotary():
    def run(x):
        half = x.shape[-1] // 2
        angles = torch.arange(x.shape[1])[:, None] * 0.1
        turned = torch.cat([-x[..., half:], x[..., :half]], -1)
        return (x * angles.cos() + turned * angles.sin()).repeat_interleave(2, 1)

    return run, [(torch.randn(shape),) for shape in ((2, 5, 8), (3, 9, 12), (4, 20, 34))]


def masked_rows():
    def run(x):
        rows = x[(x[:, 0] > 0).nonzero().squeeze(1)]
        return torch.cat([rows, rows * 2]).view(-1).exp()

    return run, [(torch.randn(n, 6),) for n in (9, 20, 33)]
