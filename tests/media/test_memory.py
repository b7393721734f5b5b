import threading

from lookalike.media.memory import BUDGET_BYTES, reserve


def test_a_picture_waits_until_it_fits_in_the_budget():
    started = threading.Event()

    def decode_a_huge_picture():
        with reserve(2 * BUDGET_BYTES):
            started.set()

    with reserve(1):
        threading.Thread(target=decode_a_huge_picture).start()
        assert not started.wait(0.1)
    assert started.wait(30)
