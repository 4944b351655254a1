class Atlas extends Item {
    int deposit(int grams) {
        return postage(grams) * 2;
    }
}
