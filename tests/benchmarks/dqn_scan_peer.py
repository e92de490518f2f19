"""DQN as one compiled JAX program: environment, replay and updates inside `lax.scan`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from dqn_works import DISCOUNT, MAX_GRAD_NORM, TIME_LIMIT, Work, make_world


class Actor(NamedTuple):
    state: Any
    age: Any
    steps: Any
    replay: Any


def action_values(layers: Any, signals: Any) -> Any:
    for weights, bias in layers[:-1]:
        signals = jax.nn.relu(signals @ weights + bias)
    return signals @ layers[-1][0] + layers[-1][1]


def loss(layers: Any, target: Any, batch: Any) -> Any:
    seen, action, reward, after, going_on = batch
    wanted = reward + DISCOUNT * going_on * action_values(target, after).max(axis=1)
    values = action_values(layers, seen)
    taken = (values * jax.nn.one_hot(action, values.shape[1])).sum(axis=1)
    return optax.huber_loss(taken, wanted).mean()


class Trainer:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.world = make_world(work.environment, jnp)
        self.optimizer = optax.chain(
            optax.clip_by_global_norm(MAX_GRAD_NORM), optax.adam(work.learning_rate)
        )

    def first_layers(self, key: Any) -> Any:
        widths = [self.world.features, *self.work.hidden, self.world.actions]
        layers = []
        for depth, (inputs, outputs) in enumerate(zip(widths, widths[1:], strict=False)):
            drawn = jax.random.uniform(jax.random.fold_in(key, depth), (inputs + 1, outputs))
            drawn = (2 * drawn - 1) / inputs**0.5
            layers.append((drawn[1:], drawn[0]))
        return layers

    def first_actor(self, key: Any) -> Actor:
        slots = self.work.capacity
        rows, numbers = jnp.zeros((slots, self.world.features)), jnp.zeros(slots)
        state = self.world.start(jax.random.uniform(key, (self.world.draws,)))
        return Actor(state, 0, 0, (rows, jnp.zeros(slots, jnp.int32), numbers, rows, numbers))

    def act(self, layers: Any, actor: Actor, luck: Any) -> Actor:
        work, world = self.work, self.world
        seen = world.observe(actor.state)
        fallen = jnp.minimum(actor.steps / (work.epsilon_over * work.steps), 1)
        action = jax.lax.cond(
            luck[0] < 1 + (work.epsilon_to - 1) * fallen,
            lambda: (luck[1] * world.actions).astype(jnp.int32),
            lambda: action_values(layers, seen).argmax(),
        )
        state, reward, done = world.step(actor.state, action, luck[2 : 2 + world.draws])
        stored = (seen, action, reward, world.observe(state), 1.0 - done)
        slot = actor.steps % work.capacity
        replay = jax.tree.map(lambda column, new: column.at[slot].set(new), actor.replay, stored)
        ended = done | (actor.age + 1 >= TIME_LIMIT)
        state = jnp.where(ended, world.start(luck[-world.draws :]), state)
        return Actor(state, jnp.where(ended, 0, actor.age + 1), actor.steps + 1, replay)

    def collect(self, layers: Any, actor: Actor, lucks: Any) -> Actor:
        last: Actor = jax.lax.scan(lambda a, luck: (self.act(layers, a, luck), 0), actor, lucks)[0]
        return last

    def round(self, carried: Any, lucks: Any) -> tuple[Any, None]:
        layers, moments, target, actor = carried
        actor = self.collect(layers, actor, lucks[0])
        is_due = actor.steps % self.work.target_update < self.work.train_every
        target = jax.lax.cond(is_due, lambda: layers, lambda: target)
        used = jnp.minimum(actor.steps, self.work.capacity)

        def update(learned: Any, luck: Any) -> tuple[Any, None]:
            slots = (luck * used).astype(jnp.int32)
            batch = [column[slots] for column in actor.replay]
            steps, moments = self.optimizer.update(
                jax.grad(loss)(learned[0], target, batch), learned[1]
            )
            return (optax.apply_updates(learned[0], steps), moments), None

        (layers, moments), _ = jax.lax.scan(update, (layers, moments), lucks[1])
        return (layers, moments, target, actor), None

    def train(self, key: Any) -> Any:
        work, keys = self.work, jax.random.split(key, 5)
        idle = work.learning_starts // work.train_every * work.train_every
        rounds = (work.steps - idle) // work.train_every
        draws = 2 + 2 * self.world.draws
        layers = self.first_layers(keys[0])
        actor = self.collect(
            layers, self.first_actor(keys[1]), jax.random.uniform(keys[2], (idle, draws))
        )
        # Drawing all random numbers beforehand is much quicker than splitting keys in the loop.
        lucks = (
            jax.random.uniform(keys[3], (rounds, work.train_every, draws)),
            jax.random.uniform(keys[4], (rounds, work.updates, work.batch_size)),
        )
        carried = (layers, self.optimizer.init(layers), layers, actor)
        return jax.lax.scan(self.round, carried, lucks)[0][0]


def compiled(work: Work) -> Callable[[int], Any]:
    """From a seed to the trained layers."""
    program = jax.jit(Trainer(work).train).lower(jax.random.key(0)).compile()
    return lambda seed: jax.block_until_ready(program(jax.random.key(seed)))
