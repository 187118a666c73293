"""What a customer has picked."""


class Cart:
    def __init__(self):
        self.items = {}

    def add(self, item, quantity=1):
        self.items[item] = self.items.get(item, 0) + quantity
        print(f"added {quantity} of {item}")

    def remove(self, item):
        if self.items.pop(item, None) is None:
            print(f"{item!r} was not in the cart")

    def clear(self):
        self.items.clear()
        print("emptied the cart")
