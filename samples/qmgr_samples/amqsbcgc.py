"""amqsbcgc: amqsbcg, always as a client."""

from functools import partial

from qmgr_samples import amqsbcg

parser = partial(amqsbcg.parser, client=True)
main = partial(amqsbcg.main, client=True)
