import torch

from hf_cws.training.optimizer import LazyAdamW


def test_lazy_adam_equals_adam_on_the_rows_in_use():
    tables = [torch.nn.Embedding.from_pretrained(torch.ones(4, 3), freeze=False, sparse=s) for s in (True, False)]
    for table, kind in zip(tables, (LazyAdamW, torch.optim.Adam), strict=True):
        optimizer = kind(table.parameters(), lr=0.1)
        for _ in range(3):
            optimizer.zero_grad()
            (table(torch.tensor([0, 2, 2])) * torch.arange(9).view(3, 3) - 2).square().sum().backward()
            optimizer.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)
