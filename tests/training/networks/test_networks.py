from functools import cache

import numpy as np
import pytest
import torch
from torch import nn

from aquatwin.core.errors import InputError
from aquatwin.perception.detectors.model import ModelInfo, OnnxModel, find_model
from aquatwin.training.architectures import ARCHITECTURES, CHANGES, Architecture
from aquatwin.training.complexity import measure_complexity
from aquatwin.training.export import ModelWriter, load_matching, read_weights
from aquatwin.training.networks import stages
from aquatwin.training.networks.attention import LocalGlobalAttention, MultiScaleAttention
from aquatwin.training.networks.branches import BRANCHES
from aquatwin.training.networks.classifier import mobilenet_v2
from aquatwin.training.networks.convolutions import PConv
from aquatwin.training.networks.detector import DetectorNetwork
from aquatwin.training.networks.dino import VisionTransformer

CLASS_COUNTS = {"fishway": 26, "baseline-n": 26, "pwsl": 10, "baseline-s": 10}
PUBLISHED = {"baseline-n": (3.0, 8.2), "baseline-s": (9.1, 24.1)}  # M parameters, GFLOPs
IMAGE = np.random.default_rng(0).integers(0, 256, (96, 160, 3), dtype=np.uint8)
BATCH = torch.from_numpy(IMAGE).permute(2, 0, 1)[None] / 255


def parameter_count(module):
    return sum(weight.numel() for weight in module.parameters())


def lived_in(architecture, class_count):
    """A network whose norms hold real statistics, and are left using them in unfused form."""
    torch.manual_seed(0)
    network = DetectorNetwork(architecture, class_count)
    norms = [each for each in network.modules() if isinstance(each, nn.BatchNorm2d)]
    for norm in norms:
        norm.momentum = 1.0
        nn.init.uniform_(norm.weight, 0.3, 0.7)
        nn.init.uniform_(norm.bias, 0, 0.5)
    network(BATCH)
    for norm in norms:
        norm.eval()
    return network


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """For an architecture: its file, and what the unfused network made of the test image."""

    @cache
    def export(name):
        count = CLASS_COUNTS[name]
        network = lived_in(ARCHITECTURES[name], count)
        unfused = network(BATCH)[0].detach().numpy()
        info = ModelInfo(task="detect", classes=tuple(map(str, range(count))), size_px=160)
        path = tmp_path_factory.mktemp(name) / "model.onnx"
        ModelWriter(network.eval(), info).write(path)
        return path, unfused

    return export


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (stages.faster(64), 18_944),
        (MultiScaleAttention(64, groups=8), 10 * 8**2 + 4 * 8),
        (LocalGlobalAttention(64, patch=4), 2.5 * 64**2 + (4**2 / 2 + 4.5) * 64),
        (mobilenet_v2(1000), 3_504_872),
    ],
)
def test_blocks_have_their_papers_parameter_counts(block, expected):
    assert parameter_count(block) == expected


def test_the_transformer_has_the_parameters_of_dinov2_small_less_its_mask_token():
    assert parameter_count(VisionTransformer()) == 22_056_576 - 384


def test_pconv_changes_only_the_first_quarter_of_the_channels():
    x = torch.randn(1, 16, 5, 5)
    assert (PConv(16)(x) != x).any(3).any(2)[0].tolist() == [True] * 4 + [False] * 12


@pytest.mark.parametrize("seed", range(8))
def test_patch_attention_starts_with_its_gate_open(seed):
    torch.manual_seed(seed)
    attention = LocalGlobalAttention(64, patch=2)
    attention(torch.rand(2, 64, 8, 8)).square().sum().backward()
    assert attention.transform.grad.any()


def test_attention_gates_a_group_of_channels_alike_and_apart_from_the_others():
    attention, x = MultiScaleAttention(16, groups=4), torch.rand(1, 16, 5, 7) + 1
    gate = attention(x) / x
    assert torch.allclose(gate[:, 0], gate[:, 3])
    x[:, 4:] *= 3
    assert torch.allclose(attention(x)[:, :4] / x[:, :4], gate[:, :4])


@pytest.mark.parametrize(
    ("name", "params_m", "gflops"),
    [("fishway", 2.34, 6.2), pytest.param("pwsl", 7.31, 21.0, marks=pytest.mark.full)],
)
def test_the_papers_networks_are_within_their_budgets(exported, name, params_m, gflops):
    measured = measure_complexity(exported(name)[0])
    assert 0.85 * params_m < measured.params_m <= params_m
    assert 0.85 * gflops < measured.gflops <= gflops


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_baselines_have_their_published_parameter_counts(name):
    network = DetectorNetwork(ARCHITECTURES[name], CLASS_COUNTS[name])
    assert parameter_count(network) / 1e6 == pytest.approx(PUBLISHED[name][0], rel=0.015)


@pytest.mark.full
@pytest.mark.parametrize("name", PUBLISHED)
def test_the_baselines_files_have_their_published_sizes(exported, name):
    assert measure_complexity(exported(name)[0]) == pytest.approx(PUBLISHED[name], rel=0.015)


@pytest.mark.parametrize(
    "name", ["fishway", *(pytest.param(x, marks=pytest.mark.full) for x in ("pwsl", *PUBLISHED))]
)
def test_the_float16_file_agrees_with_the_unfused_network(exported, name):
    path, unfused = exported(name)
    rows = OnnxModel(path).run(IMAGE)
    assert rows[:4] == pytest.approx(unfused[:4], abs=0.5)
    assert rows[4:] == pytest.approx(unfused[4:], rel=0.02)


@pytest.mark.parametrize(
    ("baseline", "change"), [(name, change) for name in CHANGES for change in CHANGES[name]]
)
def test_each_change_works_alone_and_fuses_exactly(baseline, change):
    base = ("repbi-pan",) if change == "blend" else ()
    network = lived_in(Architecture(baseline=baseline, changes=(*base, change)), 3)
    without = DetectorNetwork(Architecture(baseline=baseline, changes=base), 3)
    assert parameter_count(network) != parameter_count(without)
    unfused = network(BATCH)
    assert torch.allclose(network.eval()(BATCH), unfused, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("branch", BRANCHES)
def test_a_trained_detector_gains_a_pretrained_branch_and_loses_nothing(branch):
    plain = lived_in(ARCHITECTURES["fishway"], 3).eval()
    branched = DetectorNetwork(ARCHITECTURES["fishway"].model_copy(update={branch: True}), 3)
    load_matching(branched, plain.state_dict(), "plain")
    assert torch.equal(branched.eval()(BATCH), plain(BATCH))


@pytest.mark.full
def test_a_file_with_dino_agrees_with_its_network_at_another_size_than_it_was_exported_at(tmp_path):
    network = lived_in(ARCHITECTURES["baseline-n"].model_copy(update={"dino": True}), 2).eval()
    plain = network(BATCH)[0].detach().numpy()
    for weight in network.trunk.dino.adapters.parameters():
        nn.init.normal_(weight, std=0.03)
    nn.init.normal_(network.trunk.dino.encoder.embeddings.position_embeddings)
    network.half().float()  # as the file rounds it, which these random weights would magnify
    info = ModelInfo(task="detect", classes=("a", "b"), size_px=160)
    ModelWriter(network, info).write(tmp_path / "model.onnx")
    rows = OnnxModel(tmp_path / "model.onnx").run(IMAGE)
    assert rows[:4] == pytest.approx(network(BATCH)[0, :4].detach().numpy(), abs=0.5)
    assert rows[:4] != pytest.approx(plain[:4], abs=0.5)


def test_training_can_start_from_an_exported_file(exported):
    path, unfused = exported("fishway")
    network = DetectorNetwork(ARCHITECTURES["fishway"], class_count=2).eval()
    load_matching(network, read_weights(path), path)
    assert network(BATCH)[0, :4].detach().numpy() == pytest.approx(unfused[:4], abs=0.5)


def test_a_start_of_the_same_shape_lends_its_graph_to_the_new_weights(tmp_path, monkeypatch):
    monkeypatch.delattr(torch.onnx, "export")
    network, start = lived_in(ARCHITECTURES["fishway"], 6).eval(), OnnxModel("species")
    ModelWriter(network, start.info, start.path).write(tmp_path / "model.onnx")
    rows = OnnxModel(tmp_path / "model.onnx").run(IMAGE)
    assert rows[:4] == pytest.approx(network(BATCH)[0, :4].detach().numpy(), abs=0.5)


def test_a_shared_branch_does_not_make_two_architectures_one():
    start, network = (
        DetectorNetwork(ARCHITECTURES[name].model_copy(update={"dino": True}), 2)
        for name in ("pwsl", "fishway")
    )
    with pytest.raises(InputError, match="another architecture"):
        load_matching(network, start.state_dict(), "start")


def test_a_start_of_another_architecture_is_refused():
    network = DetectorNetwork(ARCHITECTURES["pwsl"], class_count=2)
    with pytest.raises(InputError, match="another architecture"):
        load_matching(network, read_weights(find_model("species")), "species")
