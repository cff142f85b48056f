"""A beam over the steps that can be foreseen: a line ends where it turns a card, reshuffles or ends the game.

The score of such an end is already the mean over the cards that may turn up, so none need be dealt.
"""

from crescent_cli.engine.convert import UNSEEN_CARD
from crescent_cli.engine.deals import advance
from crescent_cli.engine.face_down.evaluation import evaluate_view
from crescent_cli.engine.face_down.planner import score_reshuffled
from crescent_cli.engine.face_down.unseen import count_unseen
from crescent_cli.engine.native.intrinsics import copy_record
from crescent_cli.engine.native.jit import inline, inner
from crescent_cli.engine.network.evaluation import LOST_SCORE, PHASES, SCORE_SCALE, WON_SCORE
from crescent_cli.engine.position import SUIT_COUNT, Position, piles_showing
from crescent_cli.engine.search.beam import NO_PARENT, RESHUFFLE_CHOICE, Plan, Search, is_new, trace_back
from crescent_cli.engine.search.planner import GOOD_ENOUGH, NO_SCORE
from crescent_cli.engine.search.shortlist import Node, Shortlist, clear, offer
from crescent_cli.engine.steps import MAX_SUIT_STEPS, suit_steps, take_step

SURE = 7 * SCORE_SCALE // 2
"""A 97% chance. A step this good is taken without a search."""
BEST_END = 0
"""This link of the trail is kept for the best end. The rest need at most `width` for each chain."""


@inner
def plan_ahead(search: Search, view: Position, width: int, plan: Plan) -> None:
    """Writes the line with the best end, whose score is left in the planner's scratch space.

    `RESHUFFLE_CHOICE` ends a line that has no step left, even if no reshuffle is left either. `width`
    is at most that of the search.
    """
    state, scratch, level, next_level = search.state, search.planner.scratch, search.level, search.next_level
    count_unseen(view, scratch.unseen)
    copy_record(state.child.pos, view)
    state.child.parent, state.links = NO_PARENT, BEST_END + 1
    level.sizes.capacity = next_level.sizes.capacity = width
    clear(level)
    offer(level, state.child, state.links)
    # First a look at the next step alone, which is all that a clear position needs.
    glance = True
    scratch.score = NO_SCORE
    while level.sizes.count and scratch.score < WON_SCORE:
        clear(next_level)
        state.salt = advance(state.salt)
        for index in range(level.sizes.count):
            _expand(search, level.nodes[index], next_level, glance)
        if not glance:
            level, next_level = next_level, level
        elif width > 1 and LOST_SCORE < scratch.score < SURE:
            glance, scratch.score = False, NO_SCORE
        else:
            break
    trace_back(search.trail, BEST_END, plan)


@inline
def _expand(search: Search, node: Node, next_level: Shortlist, glance: bool) -> None:
    state, planner, child, scratch = search.state, search.planner, search.state.child, search.planner.scratch
    link = search.trail[state.links]
    link.parent, link.choice, child.parent = node.parent, node.choice, state.links
    state.links += 1
    stuck = True
    for suit in range(SUIT_COUNT):
        steps = suit_steps(planner.finder, node.pos, suit)
        for index in range(steps.count):
            stuck, child.choice = False, suit * MAX_SUIT_STEPS + index
            copy_record(child.pos, node.pos)
            take_step(child.pos, steps, index, scratch.moves)
            if is_new(search, child.pos):
                score = evaluate_view(planner.scorer, child.pos, scratch.unseen)
                if glance or piles_showing(child.pos, 1 << UNSEEN_CARD) or not LOST_SCORE < score < WON_SCORE:
                    _offer_end(search, score)
                else:
                    offer(next_level, child, score)
        if glance and scratch.score >= GOOD_ENOUGH:
            return
    child.choice = RESHUFFLE_CHOICE
    # One network serves for three reshuffles and more, so it cannot tell what spending one of those costs.
    if node.pos.reshuffles and (stuck or node.pos.reshuffles < PHASES):
        _offer_end(search, score_reshuffled(planner, node.pos, scratch.unseen))
    elif stuck:
        _offer_end(search, LOST_SCORE - node.pos.cards_left * SCORE_SCALE)


@inline
def _offer_end(search: Search, score: int) -> None:
    if score > search.planner.scratch.score:
        end, child = search.trail[BEST_END], search.state.child
        search.planner.scratch.score, end.parent, end.choice = score, child.parent, child.choice
