"""The peer: ordinary fine-tuning, with a softmax on each word's first piece.

The settings are those of transformers' token classification example: AdamW at 5e-5 with linear
decay, and three epochs; with a tenth for warm-up, and ten epochs for a small set.
"""

import random

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer
from transformers import get_linear_schedule_with_warmup as linear_schedule

from tagger.models.devices import choose_device, mixed_precision
from tagger.models.hub import encoder_for, fetch_encoder
from tagger.text.schemes import bio_tags, parse_tag, spans_to_bio, tags_to_spans

BATCH = 16


def train(training, language, seed=0):
    torch.manual_seed(seed)
    folder, device = fetch_encoder(encoder_for(language)), choose_device()
    tags = bio_tags(sorted({span.label for s in training for span in s.spans}))
    tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    model = AutoModelForTokenClassification.from_pretrained(folder, num_labels=len(tags)).to(device)

    def word_scores(batch):
        """For each sentence, [words, tags]. A word with no piece takes the first position's."""
        words = [[s.text[start:end] for start, end in s.tokens] for s in batch]
        encoded = tokenizer(
            words, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
        )
        with mixed_precision(device, enabled=True):
            logits = model(**encoded.to(device)).logits.float()
        for row, sentence in enumerate(words):
            pieces = (encoded.word_to_tokens(row, word) for word in range(len(sentence)))
            yield logits[row, [span.start if span else 0 for span in pieces]]

    epochs = 10 if len(training) <= 200 else 3
    batches = [
        b for epoch in range(epochs) for b in _batches(training, random.Random(seed + epoch))
    ]
    optimiser = torch.optim.AdamW(model.parameters(), 5e-5, weight_decay=0, fused=True)
    schedule = linear_schedule(optimiser, len(batches) // 10, len(batches))
    model.train()
    for batch in batches:
        gold = [tags.index(tag) for s in batch for tag in spans_to_bio(s.spans, s.tokens)]
        scores = torch.cat(list(word_scores(batch)))
        torch.nn.functional.cross_entropy(scores, torch.tensor(gold, device=device)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    model.eval()

    @torch.no_grad()
    def tag(sentences):
        found = {}
        for batch in _batches(sentences, random.Random(0), jitter=0):
            for sentence, scores in zip(batch, word_scores(batch), strict=True):
                best = (parse_tag(tags[number]) for number in scores.argmax(1).tolist())
                found[id(sentence)] = tags_to_spans(best, sentence.tokens)
        return [found[id(sentence)] for sentence in sentences]

    return tag


def _batches(sentences, dice, jitter=0.2):
    """Batches of like length, so that the peer does not pay for padding."""
    ordered = sorted(sentences, key=lambda s: len(s.tokens) * dice.uniform(1 - jitter, 1 + jitter))
    batches = [ordered[first : first + BATCH] for first in range(0, len(ordered), BATCH)]
    return dice.sample(batches, len(batches))
