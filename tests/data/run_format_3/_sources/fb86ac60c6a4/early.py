from crescent_cli import ReshuffleStrategy


class Early(ReshuffleStrategy):
    def should_reshuffle(self, board, stuck):
        return stuck or self.rng.random() < 0.02
