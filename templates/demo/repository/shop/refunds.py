"""Taking things back."""

import logging

logger = logging.getLogger(__name__)


def refund(shelves, item, cents):
    shelves[item] = shelves.get(item, 0) + 1
    logger.info("refunded %s cents for %s", cents, item)
    return cents
