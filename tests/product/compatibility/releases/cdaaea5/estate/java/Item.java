class Item {
    boolean isHeavy;

    int postage(int grams) {
        this.isHeavy = grams > 500;
        if (grams > Math.max(2000, limit())) {
            throw new IllegalArgumentException("The item is too heavy to post");
        }
        return 3;
    }

    int limit() {
        return 2500;
    }
}
