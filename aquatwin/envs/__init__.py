"""Gymnasium environments, made from scenarios. Importing this registers them."""

import gymnasium

TASKS = {
    "AquaTwin/NetFollow-v0": "aquatwin.envs.net.following:NetFollow",
    "AquaTwin/NetFollowPixels-v0": "aquatwin.envs.net.pixels:NetFollowPixels",
    "AquaTwin/FishDepth-v0": "aquatwin.envs.fish.depth:FishDepth",
    "AquaTwin/FishSwim-v0": "aquatwin.envs.fish.swim:FishSwim",
}

for _name, _task in TASKS.items():
    gymnasium.register(
        _name,
        entry_point="aquatwin.envs.environments:TaskEnv",
        vector_entry_point="aquatwin.envs.environments:TaskVectorEnv",
        kwargs={"task": _task},
    )
