"""amqspubc: amqspub, always as a client."""

from functools import partial

from qmgr_samples import amqspub

parser = partial(amqspub.parser, client=True)
main = partial(amqspub.main, client=True)
