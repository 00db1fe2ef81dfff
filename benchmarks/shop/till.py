"""A guest for componentize-py, which looks for an interface's resources in the module of that name."""


class WitWorld:
    def version(self):
        return "1.2.0"


class Till:
    def pay(self, basket, extras, voucher):
        return len(basket.items)


class Basket:
    def __init__(self, size):
        self.items = []

    def add(self, item):
        self.items.append(item)
        return True

    @classmethod
    def merge(cls, first, second):
        first.items += second.items
        return first
