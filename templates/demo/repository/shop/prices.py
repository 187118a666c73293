"""What things cost, in cents."""

COUPONS = {"WELCOME": 10}


def total(items, prices, coupon=None):
    cents = sum(prices[item] * quantity for item, quantity in items.items())
    print(f"{len(items)} lines come to {cents} cents")
    if coupon in COUPONS:
        print(f"took {COUPONS[coupon]}% off")
        return cents * (100 - COUPONS[coupon]) // 100
    if coupon:
        print(f"ignored the unknown coupon {coupon!r}")
    return cents
