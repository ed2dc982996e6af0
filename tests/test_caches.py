from satir.caches import kept


def test_a_result_is_worked_out_once_until_the_cache_is_full():
    asked = []

    @kept(2)
    def double(number):
        asked.append(number)
        return 2 * number

    assert list(map(double, [1, 2, 1, 2, 3, 3, 1])) == [2, 4, 2, 4, 6, 6, 2]
    assert asked == [1, 2, 3, 1]
