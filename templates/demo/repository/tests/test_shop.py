import logging
import unittest

from shop.cart import Cart
from shop.orders import check_out

PRICES = {"tea": 400, "mug": 1200}


class FormatEverything(logging.Handler):
    """Lets a message whose arguments do not fit fail the test."""

    def emit(self, record):
        record.getMessage()


logging.basicConfig(level=logging.DEBUG, handlers=[FormatEverything()])


class CheckOut(unittest.TestCase):
    def setUp(self):
        self.cart = Cart()
        self.cart.add("tea", 2)

    def test_a_coupon_lowers_the_charge(self):
        self.assertEqual(check_out(self.cart, {"tea": 4}, PRICES, "WELCOME"), 720)
        self.assertEqual(self.cart.items, {})

    def test_an_unknown_coupon_does_not(self):
        self.assertEqual(check_out(self.cart, {"tea": 9}, PRICES, "FREE"), 800)

    def test_nothing_is_charged_without_stock(self):
        self.cart.remove("mug")
        self.assertIsNone(check_out(self.cart, {"tea": 1}, PRICES))
        self.assertEqual(self.cart.items, {"tea": 2})
