"""amqssubc: amqssub, always as a client."""

from functools import partial

from qmgr_samples import amqssub

parser = partial(amqssub.parser, client=True)
main = partial(amqssub.main, client=True)
