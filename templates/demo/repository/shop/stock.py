"""What is on the shelves."""

LOW = 3


def reserve(shelves, item, quantity):
    if shelves.get(item, 0) < quantity:
        print(f"cannot reserve {quantity} of {item}")
        return False
    shelves[item] -= quantity
    print(f"reserved {quantity} of {item}")
    if shelves[item] < LOW:
        print(f"only {shelves[item]} of {item} left")
    return True
