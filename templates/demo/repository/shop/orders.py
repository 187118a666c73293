"""From a cart to a paid order."""

from shop import prices, stock


def check_out(cart, shelves, price_list, coupon=None):
    print("checking out")
    reserved = {item: wanted for item, wanted in cart.items.items() if stock.reserve(shelves, item, wanted)}
    if not reserved:
        print("nothing could be reserved")
        return None
    cents = prices.total(reserved, price_list, coupon)
    print(f"charged {cents} cents")
    cart.clear()
    return cents
