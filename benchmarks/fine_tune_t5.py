"""Fine-tune t5-small for a few minutes to rewrite Disfl-QA's questions, as the manual's walk-through does."""

import argparse
import json
import random
import time
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

BASE = "google-t5/t5-small"
BATCH = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="Disfl-QA's train.json")
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=80)
    options = parser.parse_args()
    torch.manual_seed(0)
    pairs = random.Random(0).sample(list(json.loads(options.train.read_bytes()).values()), BATCH * options.steps)
    tokenizer, model = AutoTokenizer.from_pretrained(BASE), AutoModelForSeq2SeqLM.from_pretrained(BASE).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-4, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.1, options.steps)
    for step in range(options.steps):
        batch = pairs[step * BATCH : (step + 1) * BATCH]
        given, wanted = ([pair[side] for pair in batch] for side in ("disfluent", "original"))
        inputs = tokenizer(given, text_target=wanted, padding=True, return_tensors="pt")
        inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
        loss = model(**inputs).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        print(f"step {step + 1}: loss {loss.item():.3f}, {time.process_time():.0f} s of CPU", flush=True)
    model.save_pretrained(options.output)
    tokenizer.save_pretrained(options.output)


if __name__ == "__main__":
    main()
