"""Train Stable-Baselines3's PPO to follow a net, export it, and set it beside the PID.

pip install stable-baselines3 onnx
python examples/ppo.py policy.onnx
aquatwin run net-approach --set mission.controller=policy.onnx
"""

import argparse
from pathlib import Path

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from aquatwin.controllers.net_following import NetFollower, NetGains
from aquatwin.envs.sb3 import FleetVecEnv

ENVIRONMENT = "AquaTwin/NetFollow-v0"
UNSEEN_SEED = 1000


def train(steps: int) -> torch.nn.Module:
    """The network from observations to the mean action."""
    model = PPO(
        "MlpPolicy",
        VecNormalize(FleetVecEnv(ENVIRONMENT, 256), norm_obs=False, gamma=0.95),
        n_steps=48,
        batch_size=1024,
        n_epochs=4,
        gamma=0.95,
        gae_lambda=0.9,
        learning_rate=lambda left: 2e-3 * left,
        policy_kwargs={"log_std_init": -2.0},  # holding station takes a tenth of full thrust
        device="cpu",
        seed=0,
    )
    policy = model.learn(steps).policy
    return torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net).eval()


def report(name: str, control) -> None:
    """Score `control(observations, task)` on one episode each of vehicles that it has not met."""
    fleet = gymnasium.make_vec(ENVIRONMENT, 512)
    observations, _ = fleet.reset(seed=UNSEEN_SEED)
    task, total, crashed = fleet.task, np.zeros(fleet.num_envs), np.zeros(fleet.num_envs, bool)
    errors = []
    for _ in range(task.episode_ticks):
        observations, rewards, terminated, _, _ = fleet.step(control(observations, task))
        total += rewards * ~crashed
        crashed |= terminated
        errors.append(task.true_errors())
    settled = np.array(errors)[len(errors) // 3 :, ~crashed]
    range_m, along_m, depth_m, yaw_rad = np.sqrt(np.mean(settled**2, axis=(0, 1)))
    print(
        f"{name}: return {total.mean():.0f}, {crashed.sum()} contacts; RMS range {range_m:.3f} m, "
        f"along {along_m:.3f} m, depth {depth_m:.3f} m, yaw {np.degrees(yaw_rad):.2f} deg"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("policy", type=Path, help="the .onnx file to write")
    parser.add_argument("--steps", type=int, default=600_000)
    arguments = parser.parse_args()
    if arguments.policy.exists():
        parser.error(f"{arguments.policy} exists already")

    network = train(arguments.steps)
    example = torch.zeros(1, network[0][0].in_features)
    torch.onnx.export(network, (example,), arguments.policy, dynamo=False)

    pid = NetFollower(NetGains())
    report("PID", lambda _, task: pid.update(task.errors, task.period_s))
    with torch.no_grad():
        report("PPO", lambda observations, _: network(torch.from_numpy(observations)).numpy())
