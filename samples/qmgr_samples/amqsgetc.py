"""amqsgetc: amqsget, always as a client."""

from functools import partial

from qmgr_samples import amqsget

parser = partial(amqsget.parser, client=True)
main = partial(amqsget.main, client=True)
