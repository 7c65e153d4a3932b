import multiprocessing


def exit_codes(count, work):
    """Of `count` processes that all start `work` at the same moment."""
    fork = multiprocessing.get_context("fork")
    start = fork.Barrier(count)
    processes = [fork.Process(target=lambda: (start.wait(), work())) for _ in range(count)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]
